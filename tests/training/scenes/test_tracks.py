from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.scenes.picture import QUANTITIES, wrap_deg
from bridge.errors import PilotseatError
from training.scenes.cells import numbers, unix_times
from training.scenes.flights import clean, resample
from training.scenes.interventions import manoeuvres
from training.scenes.tracks import read_tracks

COMPARED = ["timeline_s", *QUANTITIES]


def states_of(path, left_out=None):
    return resample(clean(read_tracks(path), Counter() if left_out is None else left_out))


def opensky(table, names):
    metric = table.assign(
        timestamp=table["timestamp"].astype("int64"),
        callsign=table["callsign"].str.ljust(8),
        altitude=table["altitude"] * 0.3048,
        groundspeed=table["groundspeed"] * 1852 / 3600,
        vertical_rate=table["vertical_rate"] * 0.3048 / 60,
    )
    return metric.rename(
        columns=dict(zip(["timestamp", "altitude", "groundspeed", "track", "vertical_rate"], names, strict=True))
    )


def titled(table, path):
    path.write_text("\ufeffTracks, Thursday\r\n\r\n" + table.to_csv(index=False).replace("\n", "\r\n,,,\r\n", 3))


def chinese(table):
    names = {
        "timestamp": "时间",
        "callsign": "航班号",
        "latitude": "纬度",
        "longitude": "经度",
        "altitude": "高度（米）",
    }
    return table.assign(altitude=table["altitude"] * 0.3048).rename(columns=names)


def two_sheets(table, path):
    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
        table[:70].to_excel(book, sheet_name="first")
        table[70:].to_excel(book, sheet_name="second")


FORMS = {
    "parquet": lambda table, path: table.to_parquet(path),
    "parquet by time": lambda table, path: table.set_index("timestamp").tz_localize("UTC").to_parquet(path),
    "gzip": lambda table, path: table.to_csv(path, compression="gzip"),
    "state vectors": lambda table, path: opensky(
        table, ["time", "baroaltitude", "velocity", "heading", "vertrate"]
    ).to_csv(path),
    "OpenSky API": lambda table, path: opensky(
        table, ["time_position", "baro_altitude", "velocity", "true_track", "vertical_rate"]
    ).to_csv(path),
    "continental": lambda table, path: table.to_csv(path, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M:%S"),
    "American": lambda table, path: table.rename(columns=str.title).to_csv(path, date_format="%m/%d/%Y %I:%M:%S %p"),
    "Chinese": lambda table, path: table.to_csv(path, sep="\t", date_format="%Y年%m月%d日 %H:%M:%S"),
    "Beijing time": lambda table, path: table.assign(
        timestamp=table["timestamp"].dt.tz_localize("UTC").dt.tz_convert("+08:00")
    ).to_csv(path),
    "milliseconds": lambda table, path: table.assign(timestamp=table["timestamp"].astype("int64") * 1_000).to_csv(path),
    "serial days": lambda table, path: table.assign(
        timestamp=table["timestamp"].astype("int64") / 86_400 + 25_569
    ).to_csv(path),
    "thousands": lambda table, path: table.assign(altitude=table["altitude"].map("{:,.0f}".format)).to_csv(path),
    "continental thousands": lambda table, path: table.assign(
        altitude=table["altitude"].map("{:,.0f}".format).str.replace(",", ".")
    ).to_csv(path, sep=";", decimal=","),
    "compact times": lambda table, path: table.to_csv(path, date_format="%Y%m%d%H%M%S"),
    "Chinese Excel": lambda table, path: chinese(table).to_csv(
        path, encoding="gbk", date_format="%Y/%m/%d 上午%I:%M:%S"
    ),
    "Unicode text": lambda table, path: chinese(table).to_csv(path, sep="\t", encoding="utf-16"),
    "Chinese parquet": lambda table, path: chinese(table).to_parquet(path),
    "two sheets": two_sheets,
    "shuffled": lambda table, path: table.sample(frac=1, random_state=0).to_csv(path),
    "titled": titled,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_gives_the_same_flights(form, flown, tracks, tmp_path):
    FORMS[form](tracks.head(150), tmp_path / "tracks")
    left_out = Counter()
    states = states_of(tmp_path / "tracks", left_out)
    assert states[COMPARED].to_numpy() == pytest.approx(flown.head(150)[COMPARED].to_numpy(), abs=1e-3)
    assert states["callsign"].tolist() == flown.head(150)["callsign"].tolist()
    assert not left_out


def test_dirty_rows_are_left_out_and_counted(flown, tracks, tmp_path):
    table = tracks.head(300).astype({"timestamp": str, "latitude": object})
    middle = table.index[(table.groupby("icao24").cumcount() == 8)]
    faults = {
        "no readable time": ("timestamp", "noon"),
        "no position": ("latitude", "?"),
        "impossible position": ("latitude", 95),
        "position jump": ("longitude", 100),
        "no altitude": ("altitude", np.nan),
        "impossible altitude": ("altitude", 123_100),
        "altitude spike": ("altitude", 2_000),
    }
    for row, (column, value) in zip(middle, faults.values(), strict=False):
        table.loc[row, column] = value
    table.loc[2, "callsign"] = None
    pd.concat([table, table.head(1)]).to_csv(tmp_path / "dirty.csv")
    left_out = Counter()
    states = states_of(tmp_path / "dirty.csv", left_out)
    assert left_out == Counter([*faults, "repeated"])
    assert states["callsign"].tolist() == flown.head(300)["callsign"].tolist()
    assert np.abs(states["altitude_ft"] - flown.head(300)["altitude_ft"]).max() < 500


def test_missing_motion_comes_from_positions(flown, tracks, tmp_path):
    tracks.drop(columns=["track", "groundspeed", "vertical_rate"]).to_csv(tmp_path / "bare.csv")
    states = states_of(tmp_path / "bare.csv")
    states = states.merge(flown, on=["callsign", "timeline_s"], suffixes=("", "_flown"))
    assert np.median(np.abs(states["groundspeed_kt"] - states["groundspeed_kt_flown"])) < 1
    assert np.median(np.abs(wrap_deg(states["track_deg"] - states["track_deg_flown"]))) < 1


def test_flights_are_interpolated_through_north_and_the_antimeridian(tmp_path):
    rows = [
        f"{time},{address},SAME,0,{lon},30000,{track},400"
        for address in "ab"
        for time, lon, track in [(20, 179.99, 350), (40, -179.97, 20)]
    ]
    (tmp_path / "t.csv").write_text("\n".join(["time,icao24,callsign,lat,lon,altitude,track,groundspeed", *rows]))
    states = states_of(tmp_path / "t.csv")
    assert states["callsign"].tolist() == ["SAME/A", "SAME/B"]
    assert states.loc[0, ["timeline_s", "lon", "track_deg"]].tolist() == pytest.approx([30, -179.99, 5])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header"),
        (b"time,callsign,lat,lon\n1,A,2,3\n", "needs one of these columns: altitude_ft"),
        (b"time,callsign,lat,lon,altitude\n01/02/2024 10:00,A,2,3,4\n", "--date-order"),
        (b"time,callsign,lat,lon,altitude\n1,A,2,3,4\n1,A,2,5,3,5,4\n", "line 3"),
        (b"time,callsign,lat,lon,altitude\n1,A,2,5,3,5,4\n", "cannot be read"),
        ("时间,呼号,纬度,经度,高度\n1,A,2,3,4\n".encode("gbk"), "高度 needs its unit"),
        (b"time,callsign,lat,lon,altitude\n080000,A,2,3,4\n080030,A,2,3,4\n", "'080000' is a time of day with no date"),
        (b"time,callsign,lat,lon,altitude\n8:00:00,A,2,3,4\n", "'8:00:00' is a time of day with no date"),
        (b"time,callsign,lat,lon,altitude\n2.02403E+13,A,2,3,4\n", "a spreadsheet has rounded the times"),
        (b"PAR1 and no more", "cannot be read"),
        (b"\x1f\x8b\x08\x00", "cannot be read"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(PilotseatError, match=cause):
        read_tracks(tmp_path / "bad")


def test_times_that_a_spreadsheet_cut_to_the_minute_are_refused(tmp_path):
    rows = "".join(f"2024/3/14 9:0{step // 6},CES1,{30 + step / 100},120,9000\n" for step in range(30))
    (tmp_path / "cut.csv").write_text("time,callsign,latitude,longitude,altitude_ft\n" + rows)
    with pytest.raises(PilotseatError, match="lost their seconds"):
        clean(read_tracks(tmp_path / "cut.csv"), Counter())


def test_a_spreadsheets_negatives_and_full_width_digits_are_numbers():
    assert numbers(pd.Series(["(64)", "64-", "−64", "６４．５"])).tolist() == [-64, -64, -64, 64.5]


def test_the_order_of_a_date_can_be_given():
    day_first, month_first = (unix_times(pd.Series(["01/02/1970 00:00"]), Path(), order)[0] for order in ("dmy", "mdy"))
    assert (day_first, month_first) == (31 * 86_400, 86_400)


@settings(max_examples=40)
@given(st.integers(-(10**9), 10**9), st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]))
def test_numbers_are_read_however_they_are_grouped(hundredths, marks):
    written = f"{hundredths / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    assert numbers(pd.Series([written]), marks[1])[0] == pytest.approx(hundredths / 100)


@settings(max_examples=60)
@given(st.lists(st.text("0123456789-/.:, TZ+eE年Mar", max_size=22), max_size=3))
def test_any_text_is_a_time_or_nothing(cells):
    seconds = unix_times(pd.Series(cells, dtype="string"), Path(), "dmy")
    assert len(seconds) == len(cells)
    assert seconds.dropna().between(0, 1e10).all()


def test_an_aircraft_whose_speed_sticks_after_landing_is_on_the_ground(tmp_path):
    seconds = np.arange(0, 301, 2)
    miles = np.minimum(seconds, 120) * 140 / 3600 + np.maximum(seconds - 120, 0) * 12 / 3600
    feet = np.maximum(1_400 - 12.5 * seconds, -100)
    table = {"time": seconds, "callsign": "A", "lat": miles / 60, "lon": 2, "altitude": feet, "groundspeed": 140}
    pd.DataFrame(table).to_csv(tmp_path / "t.csv")
    states = states_of(tmp_path / "t.csv")
    assert states["groundspeed_kt"].round().tolist() == [140] * 5 + [12] * 6
    assert [each.text for each in manoeuvres(states) if "kt" not in each.text] == ["descend to land"]


def test_what_was_done_names_levels_that_a_controller_gives():
    feet = [27_000, 28_500, 30_000, 31_300, 31_300, 31_300, 33_000, 35_000, 36_200]
    states = pd.DataFrame({"altitude_ft": feet, "timeline_s": np.arange(9) * 30})
    states = states.assign(track_deg=0, groundspeed_kt=450, callsign="A", flight=0)
    assert [each.text for each in manoeuvres(states)] == ["climb to FL310", "climb through FL360"]


def test_manoeuvres_are_seen_in_a_track():
    states = pd.DataFrame(
        {
            "altitude_ft": [30_000, 30_025, 31_000, 32_000, 32_000, 32_000, 32_000, 32_000, 32_000, 31_000],
            "track_deg": [10, 10, 10, 10, 10, 355, 340, 340, 340, 340],
            "groundspeed_kt": [450, 450, 430, 450, 450, 450, 450, 435, 420, 420],
        }
    ).assign(timeline_s=np.arange(10) * 30, callsign="A", flight=0)
    assert sorted((intervention.timeline_s, intervention.text) for intervention in manoeuvres(states)) == [
        (30, "climb to FL320"),
        (120, "turn left 30 degrees"),
        (180, "slow to 420 kt over the ground"),
        (240, "descend through FL310"),
    ]
