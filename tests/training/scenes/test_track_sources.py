"""Files as their own sources write them, and folders of them."""

import gzip
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.scenes.sector import Sector
from bridge.errors import PilotseatError
from training.scenes.build import read_history
from training.scenes.flights import clean
from training.scenes.tracks import read_tracks


def flights(tracks):
    for address, flight in tracks.assign(unix=tracks["timestamp"].astype("int64")).groupby("icao24"):
        yield address, list(flight.itertuples())


def traffic_json(tracks, folder):
    tracks.assign(timestamp=tracks["timestamp"].astype("int64") * 1_000).to_json(
        folder / "day.json.gz", orient="records"
    )


def flightradar(tracks, folder):
    for address, rows in flights(tracks):
        lines = [
            f"{row.unix},{row.timestamp:%Y-%m-%dT%H:%M:%SZ},{row.callsign if at else ''},"
            f'"{row.latitude},{row.longitude}",{row.altitude},{row.groundspeed},{row.track}'
            for at, row in enumerate(rows)
        ]
        header = "Timestamp,UTC,Callsign,Position,Altitude,Speed,Direction"
        (folder / f"flight_{address}.csv").write_text("\n".join([header, *lines]))


def granular(tracks, folder):
    header = "network_time,receiver_time,hex,callsign,latitude,longitude,no_position,altitude,squawk,speed,track,vspeed"
    for address, rows in flights(tracks):
        lines = [
            f"{row.timestamp}Z.000,,0x{address},{row.callsign},{row.latitude},{row.longitude},false,{row.altitude},"
            f"1000,{row.groundspeed},{row.track},{row.vertical_rate}{',,7' * (at % 3)}"
            for at, row in enumerate(rows)
        ]
        lines.insert(1, f"{rows[0].timestamp}Z.515,,0x{address},,0,0,true,{rows[0].altitude}")
        (folder / f"{address}.csv").write_text("\n".join([header, *lines]))


def readsb(tracks, folder):
    for address, rows in flights(tracks):
        start = rows[0].unix - 0.25
        trace = [
            [
                *(row.unix - start, row.latitude, row.longitude, row.altitude, row.groundspeed, row.track, 0),
                *(row.vertical_rate, {"flight": row.callsign.ljust(8)} if at % 4 == 1 else None, "adsb_icao"),
            ]
            for at, row in enumerate(rows)
        ]
        (below := folder / "traces" / address[-2:]).mkdir(parents=True)
        content = json.dumps({"icao": address, "timestamp": start, "trace": trace})
        (below / f"trace_full_{address}.json").write_bytes(gzip.compress(content.encode()))


@pytest.fixture(scope="module")
def some(tracks):
    return tracks[tracks["icao24"] < "000006"]


@pytest.mark.parametrize("write", [traffic_json, flightradar, granular, readsb])
def test_a_folder_from_each_source_gives_the_same_scenes(write, some, tmp_path):
    some.to_csv(plain := tmp_path / "plain.csv")
    (folder := tmp_path / "download").mkdir()
    write(some, folder)
    others = {"notes.txt": "Thursday", "receiver.json": '{"version": 3}', "map.png": "", "labels.csv": "time,label\n"}
    for name, text in (others | {"._flight.csv": "\0\5"}).items():
        (folder / name).write_text(text)
    wanted, source = read_history([plain], Sector()).scenes, read_history([folder, folder], Sector())
    scenes = source.scenes
    assert (source.rows, source.left_out, {path.name for path in source.passed_over}) == (len(some), {}, set(others))
    assert list(map(scenes.id, range(len(scenes)))) == list(map(wanted.id, range(len(wanted))))
    compared = slice(5 if write is flightradar else 6)  # it has no vertical rate
    ours, theirs = (np.sort(each.aircraft_states[:, compared], axis=0) for each in (scenes, wanted))
    assert ours == pytest.approx(theirs, abs=1e-3)


def test_a_spreadsheets_thousands_and_a_traces_milliseconds_are_read(tmp_path):
    (tmp_path / "t.csv").write_text("Timestamp;Callsign;Position;Altitude\n1710403200;A1;51.4,-0.4;12.500")
    assert read_tracks(tmp_path / "t.csv")["altitude_ft"].tolist() == [12_500]
    (tmp_path / "t.json").write_text('{"icao": "a", "timestamp": 1710403200000, "trace": [[10, 1, 2, 300]]}')
    assert read_tracks(tmp_path / "t.json")["timeline_s"].tolist() == [1_710_403_210]


def test_a_trace_has_the_airfields_height_on_the_ground_and_no_geometric_altitude(tmp_path):
    levels = [("ground", 0), ("ground", 0), (5_400, 0), (6_300, 8), (6_500, 1)]
    trace = [[10 * at, 39.8 + at / 500, -104.6, feet, 40 * at, 0, flags] for at, (feet, flags) in enumerate(levels)]
    (tmp_path / "t.json").write_text(json.dumps({"icao": "~a1b2c3", "timestamp": 1.7e9, "trace": trace}), "utf-16")
    reports = clean(read_tracks(tmp_path / "t.json"), left_out := Counter())
    assert (reports["altitude_ft"].tolist(), left_out) == ([5_400, 5_400, 5_400, 6_500], {"no altitude": 1})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'[{"timestamp": 1', "t.json is not whole JSON"),
        (gzip.compress(b'[{"timestamp": 1'), r"t\.json is not whole JSON"),
        (gzip.compress(b"[{}]" * 99)[:-9], "cannot be read"),
        (b'[{"a":' * 50_000, "not whole JSON"),
        (b'{"trace": [[1, 2]]}', "not a readsb trace"),
        (b'[{"latitude": 1, "longitude": 2}]', "needs one of these columns: timestamp"),
    ],
    ids=range(6),
)
def test_a_damaged_file_stops_a_folders_build(content, cause, tmp_path):
    (tmp_path / "t.json").write_bytes(content)
    with pytest.raises(PilotseatError, match=cause):
        read_history([tmp_path], Sector())


def test_a_folder_with_no_tracks_is_refused(tmp_path):
    with pytest.raises(PilotseatError, match="holds no file of tracks"):
        read_history([tmp_path], Sector())


cells = st.sampled_from([None, True, 0, 1.5, 1.7e9, 1e300, "ground", "", [1], {"flight": 3}, {"flight": "A"}])
records = st.fixed_dictionaries(dict.fromkeys(["timestamp", "callsign", "lat", "lon", "altitude"], cells))
traces = st.fixed_dictionaries({"icao": cells, "timestamp": cells, "trace": st.lists(st.lists(cells, max_size=9))})


@settings(max_examples=40)
@given(traces | st.lists(records, max_size=3))
def test_any_json_is_read_or_refused_by_name(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "any.json").write_text(json.dumps(content))
    try:
        assert "timeline_s" in read_tracks(path)
    except PilotseatError as error:
        assert "any.json" in str(error)
