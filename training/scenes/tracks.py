"""Position reports in the names and units of `traffic`, OpenSky, Flightradar24, readsb or pilotseat."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from bridge.aviation.units import FEET_PER_METRE, FPM_PER_M_S, KNOTS_PER_M_S
from bridge.errors import PilotseatError
from bridge.files.tables import NoHeaderError
from training.scenes.cells import DateOrder, numbers, unix_times
from training.scenes.columns import read_columns

TIMES = ("timestamp", "time", "time_position", "last_contact", "network_time", "utc")
NAMES = ("callsign", "icao24", "hex", "flight_id")
METRIC_ALTITUDES = ("altitude_m", "baroaltitude", "baro_altitude")
# For each quantity, the columns that may hold it, best first, and what to multiply them by.
COLUMNS: dict[str, dict[str, float]] = {
    "lat": {"latitude": 1, "lat": 1},
    "lon": {"longitude": 1, "lon": 1},
    "altitude_ft": {"altitude_ft": 1, "altitude": 1} | dict.fromkeys(METRIC_ALTITUDES, FEET_PER_METRE),
    "track_deg": {"track_deg": 1, "track": 1, "true_track": 1, "heading": 1},
    "groundspeed_kt": {"groundspeed_kt": 1, "groundspeed": 1, "ground_speed": 1, "velocity": KNOTS_PER_M_S},
    "vertical_rate_fpm": {"vertical_rate_fpm": 1, "vertical_rate": 1, "vertrate": FPM_PER_M_S},
}
# Flightradar24's names, which are taken for knots and feet only beside a column that is its alone.
FLIGHTRADAR = {"speed": "groundspeed", "direction": "track", "vspeed": "vertical_rate"}
FLIGHTRADAR_MARKS = ("position", "network_time")
POSITION = r"^([-+]?\d+(?:\.\d+)?)\s*[,;]\s*([-+]?\d+(?:\.\d+)?)$"
KNOWN = [
    *TIMES,
    *NAMES,
    *(name for names in COLUMNS.values() for name in names),
    *FLIGHTRADAR,
    "position",
    "no_position",
]
# A speed or rate with no unit is worked out from the positions instead.
CHINESE = {
    "timestamp": ("时间", "时刻", "时间戳", "UTC时间", "时间(UTC)"),
    "callsign": ("呼号", "航班号"),
    "icao24": ("地址码", "24位地址码"),
    "latitude": ("纬度", "纬度(度)"),
    "longitude": ("经度", "经度(度)"),
    "altitude_ft": ("高度(英尺)", "高度(ft)"),
    "altitude_m": ("高度(米)", "高度(m)"),
    "track_deg": ("航迹", "航迹角", "航迹(度)"),
    "heading": ("航向", "航向(度)"),
    "groundspeed_kt": ("地速(节)", "地速(kt)"),
    "vertical_rate_fpm": ("升降率(英尺/分)", "升降率(ft/min)"),
}


def read_tracks(path: Path, date_order: DateOrder | None = None) -> pd.DataFrame:
    """A row for each report, not yet cleaned: `timeline_s`, `airframe`, `callsign` and the quantities of `COLUMNS`.

    It is `addressed` if its `airframe` is the aircraft's own address, which is the same in every source.
    """
    table = _read(path, text=[*NAMES, "position"])
    if "高度" in table and not any(name in table for name in COLUMNS["altitude_ft"]):
        raise PilotseatError(f"{path}: the column 高度 needs its unit; call it 高度(米) or 高度(英尺)")
    for needed in (TIMES, NAMES, COLUMNS["lat"], COLUMNS["lon"], COLUMNS["altitude_ft"]):
        if not any(name in table for name in needed):
            has_position = any(name in table for name in (*COLUMNS["lat"], *COLUMNS["lon"]))
            fault = PilotseatError if has_position else NoHeaderError  # with none, it is no file of tracks
            raise fault(f"{path} needs one of these columns: {', '.join(needed)}")
    present = {quantity: next((name for name in names if name in table), None) for quantity, names in COLUMNS.items()}
    # A position has no thousands, so a comma in it is the file's decimal mark.
    positions = pd.concat(table[present[name]].dropna().head(1_000).astype("string") for name in ("lat", "lon"))
    decimal = "," if positions.str.contains(",").any() else "."
    if decimal == ",":  # so 32.000 was not 32
        table = _read(path, text=KNOWN)

    time = next(name for name in TIMES if name in table)
    reports = pd.DataFrame({"timeline_s": unix_times(table[time], path, date_order, decimal)})
    names = table.reindex(columns=list(NAMES)).astype("string")
    reports["callsign"] = names["callsign"].str.upper()
    address = names["icao24"].fillna(names["hex"].str.replace("^0[xX]", "", regex=True))
    reports["airframe"] = address.str.upper().fillna(names["flight_id"]).fillna(reports["callsign"])
    reports["addressed"] = address.notna()
    for quantity, name in present.items():
        reports[quantity] = numbers(table[name], decimal) * COLUMNS[quantity][name] if name else float("nan")
    if present["vertical_rate_fpm"] == "vertical_rate" and present["altitude_ft"] in ("baro_altitude", "baroaltitude"):
        reports["vertical_rate_fpm"] *= FPM_PER_M_S  # OpenSky's API uses the same name for metres a second
    if "position" in table and "utc" in table and reports["callsign"].nunique() <= 1:
        # A file a flight, with no address, and no callsign until the crew has set it.
        reports["airframe"] = reports["airframe"].bfill().ffill().fillna(path.stem.upper())
    return reports


def _read(path: Path, text: Collection[str]) -> pd.DataFrame:
    table = read_columns(path, [*KNOWN, "高度"], text=text, aliases=CHINESE)
    if not any(name in table for name in FLIGHTRADAR_MARKS):
        return table
    if "position" in table and not any(name in table for name in COLUMNS["lat"]):
        table[["latitude", "longitude"]] = table["position"].str.extract(POSITION)
    if "altitude" in table and "position" in table and not pd.api.types.is_integer_dtype(table["altitude"]):
        # It is in whole feet, so 12.025 is a spreadsheet's thousands.
        feet = read_columns(path, KNOWN, text=[*text, "altitude"], aliases=CHINESE)["altitude"]
        table["altitude"] = feet.str.replace(r"^(\d\d?)\.(\d{3})$", r"\1\2", regex=True)
    if "no_position" in table:  # such a row repeats the last one
        table = table[~table["no_position"].astype("string").str.casefold().isin(["true", "1", "1.0"])]
    return table.rename(columns={name: ours for name, ours in FLIGHTRADAR.items() if ours not in table})
