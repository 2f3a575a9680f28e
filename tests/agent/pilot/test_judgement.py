import re

import pytest

A320 = {"callsign": "CES5424", "type": "A320", "altitude_ft": 19700}
EASTBOUND = {"callsign": "BAW12A", "lat": 51, "lon": 0, "altitude_ft": 24000, "track_deg": 90, "groundspeed_kt": 420}
OPPOSITE = EASTBOUND | {"callsign": "DLH9CK", "lon": 0.7, "altitude_ft": 22000, "track_deg": 270}
ABEAM = EASTBOUND | {"callsign": "DLH9CK", "lat": 51.15}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("上到13100", "升限11900"),
        ("速度900公里小时", "最大速度650公里小时"),
        ("climb to FL450", "ceiling is FL390"),
        ("speed 400 knots", "maximum is 350"),
        ("速度110", "最小速度135节"),
        ("Mach 0.89", "maximum"),
        ("8000 feet per minute", "maximum is 5000 feet per minute"),
    ],
)
def test_what_the_type_cannot_do_is_refused_however_often_it_is_said(radio, text, reason):
    on = radio(A320)
    for _ in range(2):
        reply = on.say("CES5424", text)
        assert (reply.kind, reply.commands) == ("unable", [])
        assert reason in reply.text
        assert not re.search(r"\d", reply.spoken)


@pytest.mark.parametrize(
    "text",
    [
        "descend to 2700 feet",
        "descend to 8200 feet",
        "descend to FL200",
        "下到550",
        "speed 400 knots or less",
        "Mach 0.7",
    ],
)
def test_sound_clearances_are_read_back(radio, text):
    assert radio(A320).say("CES5424", text).kind == "readback"


def test_an_unknown_type_refuses_nothing_that_some_aircraft_can_do(radio):
    assert radio({"callsign": "N123AB"}).say("N123AB", "climb to FL490, speed 70 knots").kind == "readback"


@pytest.mark.parametrize("confirmation", ["是的", "下到9200"])
def test_a_query_carries_the_other_items_and_confirmation_overrides_it(radio, confirmation):
    on = radio(A320)
    assert on.flown("CES5424", "下到9200，右转航向090") == [("heading", 90)]
    assert on.last.reply.text == "右转航向090，请证实下到9200，我现在高度6000，东方5424"
    (level,) = on.say(None, confirmation).commands
    assert (level.value, level.direction) == (9200, None)


def test_negative_drops_a_query_and_stand_by_keeps_it(radio):
    on = radio(A320)
    assert on.say("CES5424", "上到7400").kind == "query"
    on.say(None, "稍等")
    assert on.flown("CES5424", "是的") == [("level", 7400)]
    on.say("CES5424", "上到7700")
    assert on.flown(None, "不对") == []
    assert on.flown("CES5424", "是的") == []


def test_an_unknown_fix_is_queried_and_then_refused(radio):
    on = radio(A320)
    reply = on.say("CES5424", "hold at ABSOL", unknown_fixes=("ABSOL",))
    assert (reply.kind, reply.commands) == ("query", [])
    assert on.flown(None, "affirm") == []
    assert on.last.reply.text.startswith("Unable hold at ABSOL, we cannot find that point")
    assert "cleared" not in on.last.status


@pytest.mark.parametrize(
    ("state", "text", "kind"),
    [
        ({"on_ground": False}, "cleared for take-off", "unable"),
        ({"vertical_rate_fpm": -700}, "hold position", "unable"),
        ({"groundspeed_kt": 300}, "line up and wait", "unable"),
        ({"groundspeed_kt": 110}, "stopping", "readback"),
        ({"on_ground": False}, "taxi via A", "readback"),
        ({"on_ground": True}, "cleared to land", "unable"),
    ],
)
def test_the_ground_and_the_air_each_have_their_own_clearances(radio, state, text, kind):
    assert radio({"callsign": "FIN62"} | state).say("FIN62", text).kind == kind


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("descend to 2000 feet", "too close to the ground"),
        ("descend to 4000 feet", "the minimum here is 5000 feet"),
        ("descend to 5000 feet", None),
        ("descend to 4000 feet, cleared ILS runway 09", None),
    ],
)
def test_a_level_below_the_ground_or_the_minimum_is_queried(radio, text, reason):
    on = radio(EASTBOUND)
    runway = {"lat": 51, "lon": 0.5, "course_deg": 90, "elevation_ft": 1400}
    on.control({"chart": {"runways": {"09": runway}, "minimum_altitudes": [{"altitude_ft": 5000}]}})
    reply = on.say("BAW12A", text)
    assert reply.kind == ("query" if reason else "readback")
    assert (reason or "") in reply.text


def test_what_follows_a_queried_item_waits_with_it(radio):
    on = radio(A320)
    assert on.flown("CES5424", "descend to FL300, then speed 250 knots") == []
    assert on.flown(None, "affirm") == [("level", 30000), ("speed", 250)]


def test_by_default_the_instructor_is_told_of_a_conflict_and_the_pilot_complies(radio):
    on = radio(EASTBOUND, OPPOSITE)
    assert on.flown("BAW12A", "descend to FL220") == [("level", 22000)]
    (note,) = on.notes("conflict")
    assert (note["other"], note["queried"]) == ("DLH9CK", False)
    assert 80 < note["in_s"] < 105


def test_a_setting_makes_the_pilot_query_a_conflict(radio):
    on = radio(EASTBOUND, OPPOSITE, conflicts="query")
    assert on.flown("BAW12A", "descend to FL220, squawk 4321") == [("squawk", "4321")]
    assert on.last.reply.kind == "query"
    assert on.flown(None, "affirm") == [("level", 22000)]


@pytest.mark.parametrize(
    ("other", "text", "conflict"),
    [
        (OPPOSITE, "descend to FL230", False),
        (OPPOSITE, "descend to FL220, turn right heading 180", False),
        (ABEAM, "turn left heading 060", True),
        (ABEAM, "turn right heading 120", False),
        (ABEAM, "direct NORTH", True),
        (ABEAM | {"lat": 51.05}, "turn right heading 120", False),  # already too near: this is the avoiding action
    ],
)
def test_conflicts_follow_the_cleared_path(radio, other, text, conflict):
    on = radio(EASTBOUND, other)
    on.control({"chart": {"fixes": {"NORTH": [51.4, 1.2]}}})
    on.say("BAW12A", text)
    assert bool(on.notes("conflict")) == conflict


def test_the_other_aircraft_stops_at_its_cleared_level(radio):
    on = radio(EASTBOUND, OPPOSITE | {"altitude_ft": 20000})
    on.say("DLH9CK", "climb to FL220")
    on.wait(25, "DLH9CK", altitude_ft=20700, vertical_rate_fpm=1800)
    on.say("BAW12A", "descend to FL230")
    assert not on.notes("conflict")


def test_a_fix_is_known_from_the_chart_or_from_the_aircraft(radio):
    on = radio({"callsign": "FIN62", "fixes": ["TULPO"]})
    on.control({"chart": {"fixes": {"ABSOL": [50, 1]}}})
    assert on.flown("FIN62", "direct TULPO") == [("direct", "TULPO")]
    assert on.flown("FIN62", "direct ABSOL", unknown_fixes=("ABSOL",)) == [("direct", "ABSOL")]
    assert [on.say("FIN62", text).kind for text in ("direct KELDA", "affirm")] == ["query", "unable"]
