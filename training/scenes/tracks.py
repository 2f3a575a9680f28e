"""Position reports from CSV and Parquet files, in the names and units of `traffic`, OpenSky or pilotseat."""

from pathlib import Path

import pandas as pd

from bridge.aviation.units import FEET_PER_METRE, FPM_PER_M_S, KNOTS_PER_M_S
from bridge.errors import PilotseatError
from training.scenes.cells import DateOrder, numbers, read_columns, unix_times

TIMES = ("timestamp", "time", "time_position", "last_contact")
NAMES = ("callsign", "icao24", "flight_id")
# For each quantity, the columns that may hold it, best first, and what to multiply them by.
COLUMNS: dict[str, dict[str, float]] = {
    "lat": {"latitude": 1, "lat": 1},
    "lon": {"longitude": 1, "lon": 1},
    "altitude_ft": {"altitude_ft": 1, "altitude": 1, "baroaltitude": FEET_PER_METRE, "baro_altitude": FEET_PER_METRE},
    "track_deg": {"track_deg": 1, "track": 1, "true_track": 1, "heading": 1},
    "groundspeed_kt": {"groundspeed_kt": 1, "groundspeed": 1, "ground_speed": 1, "velocity": KNOTS_PER_M_S},
    "vertical_rate_fpm": {"vertical_rate_fpm": 1, "vertical_rate": 1, "vertrate": FPM_PER_M_S},
}
KNOWN = [*TIMES, *NAMES, *(name for names in COLUMNS.values() for name in names)]


def read_tracks(path: Path, date_order: DateOrder | None = None) -> pd.DataFrame:
    """A row for each report, not yet cleaned: `timeline_s`, `airframe`, `callsign` and the quantities of `COLUMNS`."""
    table = read_columns(path, KNOWN, text=NAMES)
    for needed in (TIMES, NAMES, COLUMNS["lat"], COLUMNS["lon"], COLUMNS["altitude_ft"]):
        if not any(name in table for name in needed):
            raise PilotseatError(f"{path} needs one of these columns: {', '.join(needed)}")
    present = {quantity: next((name for name in names if name in table), None) for quantity, names in COLUMNS.items()}
    # A latitude has no thousands, so a comma in it is the file's decimal mark.
    decimal = "," if table[present["lat"]].dropna().head(1_000).astype("string").str.contains(",").any() else "."

    time = next(name for name in TIMES if name in table)
    reports = pd.DataFrame({"timeline_s": unix_times(table[time], path, date_order, decimal)})
    names = table.reindex(columns=list(NAMES)).astype("string")
    reports["callsign"] = names["callsign"].str.upper()
    reports["airframe"] = names["icao24"].str.upper().fillna(names["flight_id"]).fillna(reports["callsign"])
    for quantity, name in present.items():
        reports[quantity] = numbers(table[name], decimal) * COLUMNS[quantity][name] if name else float("nan")
    if present["vertical_rate_fpm"] == "vertical_rate" and present["altitude_ft"] in ("baro_altitude", "baroaltitude"):
        reports["vertical_rate_fpm"] *= FPM_PER_M_S  # OpenSky's API uses the same name for metres a second
    return reports
