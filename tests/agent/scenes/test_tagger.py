import itertools
import re
import subprocess
import sys
from dataclasses import replace

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.scenes import DEFAULT_LIBRARY, Library, Tagger
from agent.scenes.features import NAMES
from agent.scenes.library import FILE_NAME
from agent.scenes.metric import EPISODE_S
from agent.scenes.picture import Picture
from agent.scenes.wording import READABLE, in_metric, likeness
from bridge.errors import PilotseatError
from bridge.traffic import Aircraft


@pytest.fixture(scope="module")
def library():
    return Library.load()


def traffic(count, time=0.0):
    """Aircraft that fly straight at one point from all round it."""
    bearing = np.linspace(0, 2 * np.pi, count, endpoint=False)
    level_ft = 33_000.0 + 1_000 * (np.arange(count) % 4)
    names = np.array([f"TST{n}" for n in range(count)])
    reach = 0.8 + 0.1 * (np.arange(count) % 5)
    start = Picture(
        names,
        reach * np.cos(bearing),
        reach * np.sin(bearing),
        level_ft,
        np.degrees(bearing) + 180 - 360 * (bearing > np.pi),
        np.full(count, 440.0),
        np.zeros(count),
    )
    return [Aircraft(**fields) for fields in start.after(time).describe()]


def test_a_quiet_sky_is_routine_and_a_crowded_one_demanding(library):
    quiet, crowded = (Tagger(library).see(0, traffic(count)).finish() for count in (1, 12))
    assert (quiet["label"], quiet["unfamiliar"], quiet["aircraft_count"]) == ("routine", False, 1)
    assert (crowded["label"], crowded["aircraft_count"]) == ("demanding", 12)
    assert quiet["library"] == {"name": "simulated", "simulated": True, "labels": "derived"}


def test_similar_scenes_are_of_different_episodes_and_say_what_was_done(library):
    tag = Tagger(library).see(7.5, traffic(8)).finish()
    similar = tag["similar"]
    assert msgpack.unpackb(msgpack.packb(tag)) == tag
    assert (tag["time"], len(similar)) == (7.5, 5)
    assert [one["distance"] for one in similar] == sorted(one["distance"] for one in similar)
    assert all(abs(a["time"] - b["time"]) >= EPISODE_S for a, b in itertools.combinations(similar, 2))
    assert all(len(one["why"]) == 3 for one in similar)
    assert any(one["done"] for one in similar)
    for one in similar:
        present = {Aircraft(**fields).callsign for fields in one["aircraft"]}
        assert all(
            intervention["callsign"] in present and 0 <= intervention["after_s"] < 300 for intervention in one["done"]
        )


def test_a_reason_names_the_aircraft_that_it_counts(library):
    named = 0
    for one in Tagger(library).see(0, aircraft := traffic(8)).finish()["similar"]:
        assert one["match"] in ("close", "fair", "loose")
        for reason in one["why"]:
            assert set(reason["aircraft_now"]) <= {each.callsign for each in aircraft}
            assert set(reason["aircraft_then"]) <= {each["callsign"] for each in one["aircraft"]}
            if reason["feature"] != "aircraft":
                assert reason["aircraft_now"]
                assert reason["aircraft_then"]
            for callsign in reason["aircraft_now"][:1] + reason["aircraft_then"][:1]:
                named += 1
                assert callsign in reason["text"]
                assert callsign in reason["text_zh"]
    assert named > 10


def test_what_a_scene_lacks_is_no_reason(library):
    reasons = [reason for one in Tagger(library).see(0, traffic(1)).finish()["similar"] for reason in one["why"]]
    assert min(min(reason["now"], reason["then"]) for reason in reasons) > 0


def test_whatever_has_units_has_a_metric_wording(library):
    scenes, empty = library.scenes, library.scenes.shown(0)
    said = [likeness(NAMES[index], empty, empty) for index in READABLE]
    for scene in range(0, len(scenes), 20):
        said += scenes.done(scene) + (scenes.next(scene) or {"nearest": []})["nearest"]
    imperial = re.compile(r"FL\d|\d (ft|kt|NM)|英尺|海里|节")
    assert sum(bool(imperial.search(item["text"])) for item in said) > 50
    for item in said:
        metric = item.get("metric", item)
        assert not imperial.search(metric["text"] + metric["text_zh"]), item


@pytest.mark.parametrize(
    ("command", "texts", "metric"),
    [
        ({"value": 29_100, "direction": "climb"}, ("climb to FL291", "上升到FL291"), "上升到8900米"),
        ({"value": 23_000, "direction": "climb"}, ("climb to FL230", "上升到FL230"), "上升到6900米"),
        ({"action": "speed", "value": 250}, ("slow to 250 kt", "减速到地速250节"), "减速到地速460公里/小时"),
        ({"value": 29_000, "direction": "climb"}, ("climb FL290", "climb FL290"), None),  # a controller's own words
    ],
)
def test_what_was_done_is_put_in_metres(command, texts, metric):
    done = in_metric({"commands": [{"action": "level"} | command], "text": texts[0], "text_zh": texts[1]})
    assert done.get("metric", {}).get("text_zh") == metric


def test_a_scene_unlike_any_is_said_to_be_so(library):
    tag = Tagger(library).see(0, traffic(300)).finish()
    assert (tag["unfamiliar"], tag["confidence"]) == (True, 0)
    assert {one["match"] for one in tag["similar"]} == {"loose"}


def test_the_update_rate_does_not_change_the_tag(library):
    def last_tag(every_s):
        tagger = Tagger(library)
        tag = [tagger.see(time, traffic(7, time)) for time in range(0, 181, every_s)][-1].finish()
        return tag["label"], [one["id"] for one in tag["similar"]]

    assert last_tag(1) == last_tag(12) == last_tag(90)


def test_tags_are_due_by_the_simulators_clock(library):
    tagger = Tagger(library, period_s=60)
    assert tagger.see(0, [Aircraft(callsign="NOWHERE")]) is None
    times = [5, 20, 59, 60, 61, 119, 125, 3, 4, 5_000]
    assert [time for time in times if tagger.see(time, traffic(2))] == [5, 60, 125, 3, 5_000]
    assert tagger.see(5_060, []).finish()["aircraft_count"] == 0


def test_a_tag_put_aside_is_the_same_as_one_finished_at_once(library):
    at_once = Tagger(library).see(0, traffic(200)).finish()
    tagger = Tagger(library)
    tagging = tagger.see(0, traffic(200))
    steps = 1
    while (tag := tagging.step()) is None:
        tagger.see(30 * steps, traffic(3))
        steps += 1
    assert tag == at_once == tagging.finish()
    assert steps > 10


numbers = st.none() | st.floats(allow_nan=False, allow_infinity=False)
any_aircraft = st.builds(
    Aircraft,
    callsign=st.sampled_from(["A", "B", "C", "东方"]),
    lat=st.floats(-90, 90),
    lon=st.floats(-180, 360),
    altitude_ft=numbers,
    track_deg=numbers,
    groundspeed_kt=numbers,
    vertical_rate_fpm=numbers,
)


@settings(max_examples=40)
@given(st.lists(st.lists(any_aircraft, max_size=5), min_size=2, max_size=3))
def test_any_valid_traffic_gets_a_finite_tag(library, pictures):
    tagger = Tagger(library)
    tagger.see(0, traffic(1))
    for step, aircraft in enumerate(pictures, start=1):
        assert np.isfinite([one["distance"] for one in tagger.see(45.0 * step, aircraft).finish()["similar"]]).all()


def test_tagging_loads_no_heavy_library():
    heavy = {"pandas", "scipy", "sklearn", "torch"}
    code = f"import sys, agent.scenes as s; s.Library.load(); print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"


def test_a_saved_library_is_the_same_library(library, tmp_path):
    library.save(tmp_path)
    assert Library.load(tmp_path).identity == library.identity
    assert [path.name for path in tmp_path.iterdir()] == [FILE_NAME]


def test_a_bad_library_is_refused_by_name(library, tmp_path):
    def refused(cause):
        with pytest.raises(PilotseatError, match=cause):
            Library.load(tmp_path)

    refused("holds no scene library")
    path, whole = tmp_path / FILE_NAME, (DEFAULT_LIBRARY / FILE_NAME).read_bytes()
    for content in (b"", b"text", whole[:50_000], whole[:50_000] + bytes(100) + whole[50_100:]):
        path.write_bytes(content)
        refused("damaged")
    np.savez(path, version=np.array([print], dtype=object))
    refused("damaged")
    np.savez(path, version=3)
    refused("version 3")
    replace(library, label=library.label[:-1]).save(tmp_path, replace=True)
    refused("damaged")
    replace(library, about=library.about.model_copy(update={"features": ["aircraft"]})).save(tmp_path, replace=True)
    refused("build it again")
