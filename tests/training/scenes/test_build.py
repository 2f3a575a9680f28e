import json

import numpy as np
import pandas as pd
import pytest

from agent.launch.spawn import in_thread
from agent.scenes import Library, Tagger
from agent.scenes.features import NAMES
from agent.scenes.picture import QUANTITIES
from agent.scenes.sector import Sector
from bridge.errors import PilotseatError
from bridge.traffic import Aircraft
from tools import make_scene_library
from training.scenes.evaluation import time_blocks
from training.scenes.examples import GAP_S, UNLABELLED, Examples
from training.scenes.history import cut
from training.scenes.labels import read_labels
from training.scenes.outline import read_sector


@pytest.fixture(scope="module")
def built(tracks, train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    tracks.to_csv(folder / "tracks.csv")
    return folder, train("scenes", folder / "tracks.csv", "--out", folder / "library")


def pictures(states):
    for time, rows in states.groupby("timeline_s"):
        yield time, [Aircraft(**row) for row in rows[["callsign", *QUANTITIES]].to_dict("records")]


def test_a_build_reports_its_rows_labels_and_baselines(built, tracks):
    folder, printed = built
    library = Library.load(folder / "library")
    for expected in (f"Read {len(tracks):,} rows", "Labels (derived)", "aircraft count alone", "(in use)"):
        assert expected in printed
    assert (library.about.labels, library.about.simulated) == ("derived", False)
    assert library.labelled[:-10].all()
    assert not library.labelled[-10:].any()  # their next ten minutes were not recorded
    assert {intervention["source"] for scene in range(40) for intervention in library.scenes.done(scene)} == {"track"}


def test_live_traffic_finds_its_own_history_at_no_distance(built, flown):
    tagger = Tagger(Library.load(built[0] / "library"), period_s=60)
    taggings = (tagger.see(time, aircraft) for time, aircraft in pictures(flown.round(5)))
    tags = [tagging.finish() for tagging in taggings if tagging][5:]
    assert len(tags) > 70
    assert all(tag["similar"][0]["time"] == tag["time"] and not tag["unfamiliar"] for tag in tags)
    assert max(tag["similar"][0]["distance"] for tag in tags) < 0.01


def test_a_scene_is_familiar_from_its_first_picture(built):
    library = Library.load(built[0] / "library")
    for scene in range(10, 80, 5):  # as an exercise shows it: with no past, and all in level flight
        aircraft = [Aircraft(**one | {"vertical_rate_fpm": 0}) for one in library.scenes.picture(scene).describe()]
        assert not Tagger(library).see(0, aircraft).finish()["unfamiliar"]


def test_nothing_that_happened_next_is_later_than_its_ten_minutes(built):
    scenes = Library.load(built[0] / "library").scenes
    assert scenes.next_nearest[..., 0].max() == 600


def test_the_outcome_counts_pairs_that_come_newly_close():
    # Head on, they are within 10 NM from 13 min to 15 min.
    minutes = np.arange(0, 30.1, 0.5)
    common = {
        "timeline_s": minutes * 60,
        "lat": 0.0,
        "altitude_ft": 3e4,
        "groundspeed_kt": 300.0,
        "vertical_rate_fpm": 0.0,
    }
    states = pd.concat(
        pd.DataFrame(
            {
                "flight": way,
                "callsign": f"A{way}",
                "lon": way * (minutes - 13.9) / 12,
                "track_deg": 90.0 * way,
                **common,
            }
        )
        for way in (1, -1)
    )
    scenes = cut(states, [], Sector())
    assert (scenes.next(0)["text"], scenes.next(25)) == ("No pair came close in the next 10 min", None)
    (met,) = scenes.next(10)["nearest"]
    assert (met["callsigns"], met["after_s"], met["apart_nm"], met["apart_ft"]) == (["A-1", "A1"], 234, 0, 0)
    assert scenes.outcome[:21].tolist() == [0] * 3 + [1] * 10 + [0] * 8
    assert np.isnan(scenes.outcome[21:]).all()


@pytest.mark.parametrize(("rows", "cause"), [("", "no flight in"), ("5,A,1,2,\n", "1 rows left out: no altitude")])
def test_tracks_with_no_flight_are_refused(rows, cause, train, tmp_path):
    (tmp_path / "t.csv").write_text(f"time,callsign,lat,lon,altitude\n{rows}")
    with pytest.raises(PilotseatError, match=cause):
        train("scenes", tmp_path / "t.csv", "--out", tmp_path, "--date-order", "dmy")


def test_a_few_minutes_of_one_flight_still_make_a_library(tracks, train, tmp_path):
    tracks.head(8).to_csv(tmp_path / "t.csv")
    assert "no metric could be learned" in train("scenes", tmp_path / "t.csv", "--out", tmp_path)
    tag = Tagger(Library.load(tmp_path)).see(0, [Aircraft(callsign="A", lat=1, lon=2, altitude_ft=3)]).finish()
    assert (tag["label"], len(tag["similar"])) == ("routine", 1)


def test_a_sector_limits_the_scenes(built, train, tmp_path):
    ring = [[113, 33, 0], [115, 33, 0], [115, 36, 0], [113, 36, 0], [113, 33, 0]]
    feature = {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}}
    (tmp_path / "s.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}), "utf-8-sig")
    command = ("scenes", built[0] / "tracks.csv", "--out", tmp_path, "--replace", "--sector", tmp_path / "s.geojson")
    train(*command, "--floor-ft", 32_000, "--every", 300)
    scenes = Library.load(tmp_path).scenes
    _, lon, altitude_ft, *_ = np.vstack([scenes.picture(scene).states for scene in range(len(scenes))]).T
    inflow = [scenes.shown(scene).counted_in("inflow_in_5_min") for scene in range(len(scenes))]
    assert list(map(len, inflow)) == scenes.features[:, NAMES.index("inflow_in_5_min")].tolist()
    assert any(inflow)
    assert all(set(entering) <= set(scenes.shown(scene).outside) for scene, entering in enumerate(inflow))
    assert (lon.min() >= 113, altitude_ft.min()) == (True, 32_000)
    with pytest.raises(PilotseatError, match="no scene has an aircraft"):
        train(*command, "--ceiling-ft", 350)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("sector", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1]", "not GeoJSON"),
        ('{"type": "Point"}', "no Polygon"),
        ('{"type": "Polygon", "coordinates": [[[33, 113], [34, 113], [34, 114]]]}', "longitude, then latitude"),
    ],
    ids=range(5),
)
def test_a_bad_outline_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "s.geojson").write_text(content)
    with pytest.raises(PilotseatError, match=cause):
        read_sector(tmp_path / "s.geojson")


def test_an_outline_may_be_gbk(tmp_path):
    outline = {"type": "Polygon", "name": "北京进近", "coordinates": [[[113, 33], [113, 34], [114, 34]]]}
    (tmp_path / "s.geojson").write_text(json.dumps(outline, ensure_ascii=False), "gbk")
    assert len(read_sector(tmp_path / "s.geojson").outline) == 1


def test_a_library_is_replaced_only_when_asked(tracks, train, tmp_path):
    tracks.head(60).to_csv(tmp_path / "tracks.csv")
    (tmp_path / "library.npz").write_bytes(b"ours")
    with pytest.raises(PilotseatError, match="pass --replace"):
        train("scenes", tmp_path / "tracks.csv", "--out", tmp_path)
    assert (tmp_path / "library.npz").read_bytes() == b"ours"
    train("scenes", tmp_path / "tracks.csv", "--out", tmp_path, "--replace")
    assert len(Library.load(tmp_path).scenes)


def test_labels_come_from_a_file(built, train, tmp_path):
    rows = ["Start;End;Label", "2024-03-14 08:10;2024-03-14 08:20;Calm", "2024-03-14 08:50;2024-03-14 08:55;繁忙"]
    rows += ["2024-03-14 09:00;2024-03-14 09:01; ｃａｌｍ. ", "2020-03-14 09:00;2020-03-14 10:00;Calm"]
    (tmp_path / "labels.csv").write_text("\n".join(rows), "utf-8")
    printed = train("scenes", built[0] / "tracks.csv", "--out", tmp_path, "--labels", tmp_path / "labels.csv")
    library = Library.load(tmp_path)
    assert "11 Calm, 5 繁忙" in printed
    assert "1 of its rows match no scene" in printed
    assert (library.about.labels, library.labelled.sum()) == ("file", 16)


def test_a_label_names_its_scene_by_id_or_time(built, tmp_path):
    scenes, path = Library.load(built[0] / "library").scenes, tmp_path / "labels.csv"

    def labelled(content):
        path.write_text(content)
        return np.flatnonzero(read_labels(path, scenes, 60).codes != UNLABELLED).tolist()

    assert labelled(f"id,label\n{scenes.id(3)},a\n{scenes.id(9)},b") == [3, 9]
    assert labelled(f"time,label\n{scenes.time(3) + 20},a\n{scenes.time(9) - 20},b") == [3, 9]
    days = [25_569 + scenes.time(scene) / 86_400 for scene in (3, 60)]
    assert labelled(f"time,label\n{days[0]},a\n{days[1]},b") == [3, 60]
    pd.DataFrame(
        {"时间": pd.to_datetime([scenes.time(3), scenes.time(9)], unit="s"), "标签": ["平时", "高峰"]}
    ).to_excel(book := tmp_path / "labels.xlsx")
    assert read_labels(book, scenes, 60).codes[[3, 9]].tolist() == [0, 1]
    for content, cause in {
        f"id,label\n{scenes.id(3)},{'平时'.encode('gbk').decode()}": "may be 平时 in GBK",
        f"id,label\n{scenes.id(3)},a\n{scenes.id(3)},b": "both a and b",
        f"id,label\n{scenes.id(3)},a": "2 to 50 classes",
        "time,label\n5,a": "no label in .* matches a scene",
        "start,end,label\n1700000900,1700000000,a": "ends before it starts",
        "time,label\nsoon,a": "'soon'",
        "label\na": "needs a time column",
    }.items():
        with pytest.raises(PilotseatError, match=cause):
            labelled(content)


def test_training_and_test_scenes_are_never_neighbours_in_time():
    timeline_s, codes = np.arange(600) * 60.0, np.arange(600) % 2
    blocks = list(time_blocks(Examples(np.zeros((600, 1)), timeline_s, np.zeros(600), codes)))
    assert np.concatenate([test.timeline_s for _, test in blocks]).tolist() == timeline_s.tolist()
    assert all(np.abs(train.timeline_s[:, None] - test.timeline_s).min() > GAP_S for train, test in blocks)


def test_a_recording_gives_scenes_with_its_real_clearances(flown, listener, train, tmp_path):
    shown = list(pictures(flown))[40:70]
    callsign = shown[10][1][-1].callsign
    with in_thread(tmp_path / "day.db", listener=listener) as daemon, daemon.client() as client:
        client.wait_ready()
        for run in range(2):
            client.reset()
            for step, (_, aircraft) in enumerate(shown):
                client.traffic(30.0 * step, aircraft[run:])
                if (run, step) == (0, 10):
                    reply = client.ask(f"{callsign} turn left heading 270")
        client.ask(f"{callsign} say again")
    train("scenes", tmp_path / "day.db", "--out", tmp_path / "library")
    library = Library.load(tmp_path / "library")
    scenes = library.scenes
    assert (len(scenes), library.about.simulated) == (30, True)
    assert len({scenes.id(scene) for scene in range(30)}) == 30
    (intervention,) = scenes.done(5)
    assert (intervention["callsign"], intervention["source"], intervention["after_s"]) == (callsign, "clearance", 0)
    assert (intervention["text"], intervention["commands"]) == (
        reply.instruction,
        [one.model_dump() for one in reply.commands],
    )


def test_the_default_library_is_what_its_script_makes(tmp_path):
    make_scene_library.main(tmp_path)
    made, shipped = Library.load(tmp_path), Library.load()
    assert made.about == shipped.about
    assert made.scenes.features.mean(axis=0) == pytest.approx(shipped.scenes.features.mean(axis=0), rel=0.1, abs=0.05)


def test_the_experiment_writes_its_tables_and_figures(built, train, tmp_path, monkeypatch):
    monkeypatch.setattr("training.scenes.peers.BUNDLED", ())
    random = np.random.default_rng(0)
    pd.DataFrame(random.normal(size=(60, 3)) + np.arange(60)[:, None] % 2 * 5).assign(label=np.arange(60) % 2).to_csv(
        tmp_path / "blobs.csv.gz", index=False
    )
    monkeypatch.setattr("training.scenes.evaluation.BLOCKS", 2)
    train(
        "scenes-experiment",
        "--uci",
        tmp_path,
        "--library",
        built[0] / "library",
        "--splits",
        1,
        "--out",
        tmp_path / "out",
    )
    table = pd.read_csv(tmp_path / "out" / "accuracy.csv")
    blobs = table[table["set"] == "blobs"].set_index("method")["accuracy"]
    assert {"Euclidean", "NCA", "LMNN", "ITML", "MCML", "SVM2L"} < set(blobs.index)
    assert blobs.min() > 90
    for name in ("variance", "correlation", "learning-curves"):
        assert (tmp_path / "out" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
