import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.phraseology.grammar import assemble
from agent.phraseology.phrases import read, say, say_again, say_value
from agent.phraseology.reader import items_in
from agent.phraseology.table import MODIFIERS, PHRASES
from agent.phraseology.tokens import tokenize
from bridge.aviation.commands import Command, Condition
from bridge.aviation.levels import METRIC_FEET

sides = st.sampled_from(["left", "right"])
runways = st.builds("{:02}{}".format, st.integers(1, 36), st.sampled_from(["", "L", "C", "R"]))
fixes = st.sampled_from(["DOGAR", "PIKAS", "LAMEN", "SASAN"])
bounds = st.sampled_from([None, "at_least", "at_most"])
conditions = st.one_of(
    st.none(),
    st.builds(Condition, event=st.sampled_from(["previous", "airborne", "ready", "traffic"])),
    st.builds(Condition, event=st.just("fix"), value=fixes),
)


def command(action, **fields):
    return st.builds(Command, action=st.just(action), **fields)


def level(value, unit, feet, datum=None):
    fixed = {"value": value, "unit": unit, "feet": feet, "datum": datum}
    directions = st.sampled_from([None, "climb", "descend"])
    return command("level", direction=directions, when=conditions, **{name: st.just(it) for name, it in fixed.items()})


commands = st.one_of(
    st.sampled_from(list(METRIC_FEET.items())).flatmap(lambda row: level(row[0], "m", row[1])),
    st.integers(5, 45).flatmap(lambda tens: level(tens * 1000, "ft", tens * 1000, "standard")),
    st.integers(10, 170).flatmap(lambda hundreds: level(hundreds * 100, "ft", hundreds * 100)),
    command("heading", value=st.integers(1, 360), direction=st.none() | sides, when=conditions),
    command("turn", value=st.integers(5, 90), direction=sides),
    command("speed", value=st.integers(120, 340), unit=st.just("kt"), bound=bounds),
    command("speed", value=st.integers(250, 900), unit=st.just("kmh")),
    command("speed", value=st.integers(60, 89).map(lambda hundredths: hundredths / 100), unit=st.just("mach")),
    command("vertical_rate", value=st.integers(5, 40).map(lambda hundreds: hundreds * 100), bound=bounds),
    command("offset", value=st.integers(1, 20), direction=sides),
    command("squawk", value=st.from_regex("[0-7]{4}", fullmatch=True)),
    command("qnh", value=st.integers(950, 1050)),
    command("contact", value=st.integers(2360, 2739).map(lambda step: str(step / 20))),
    command("taxi", value=st.lists(st.sampled_from(["A", "B7", "K", "T12"]), max_size=3), runway=st.none() | runways),
    command("hold_short", value=runways | st.sampled_from(["B", "T4"])),
    command("approach", value=st.none() | runways, type=st.sampled_from([None, "ILS", "RNAV", "visual"])),
    *(command(action, value=fixes) for action in ("direct", "hold")),
    *(
        command(action, value=st.none() | runways)
        for action in ("line_up", "takeoff", "land", "intercept", "cross_runway")
    ),
    *(command(action) for action in ("pushback", "start_up", "hold_position", "go_around")),
)


@given(commands, st.sampled_from(["zh", "en"]))
def test_what_is_said_reads_back_as_the_same_command(cleared, language):
    words = say(cleared, language)
    assert read(words.text) == [cleared]
    assert read(words.spoken) == [cleared]
    assert not re.search(r"\d", words.spoken)


@pytest.mark.parametrize(
    "text",
    ["heading 400", "heading 000", "squawk 7809", "runway 38", "contact 158.2", "QNH 1513", "climb to FL123", "速度20"],
)
def test_an_impossible_value_is_no_command(text):
    assert not any(isinstance(found.value, int | float) or found.action == "squawk" for found in read(text))
    assert "remark" in {found.action for found in read(text)} or read(text)[0].value is None


@pytest.mark.parametrize(
    ("text", "metres"),
    [("下到92", 9200), ("下到幺两", 1200), ("下到幺两两", 12200), ("下到900", 900), ("上到一万零一百米", 10100)],
)
def test_short_metric_levels_count_hundreds(text, metres):
    assert [(found.value, found.unit) for found in read(text)] == [(metres, "m")]


def test_a_clock_time_is_no_level():
    assert [found.action for found in read("climb to 12:00")] == ["remark"]


def test_a_flight_level_in_chinese_is_in_feet():
    assert [(found.value, found.unit) for found in read("上到高度层幺两洞")] == [(12000, "ft")]


def test_a_runway_said_once_serves_each_clearance():
    assert [(found.action, found.value) for found in read("line up runway 13, cleared for take-off")] == [
        ("line_up", "13"),
        ("takeoff", "13"),
    ]


def test_a_crossed_runway_is_not_taken_for_the_departure_runway():
    assert read("cross runway 09, cleared for take-off")[1].value is None


def test_a_condition_holds_for_the_manoeuvres_after_it_and_not_for_the_take_off():
    heading, climb, takeoff = read("起飞后，右转航向030，上到900，跑道34L，可以起飞")
    assert (heading.when.event, climb.when.event, takeoff.when) == ("airborne", "airborne", None)


def test_a_route_clearance_is_flown_once_airborne():
    cleared = read(
        "cleared to Denver, maintain 5000 feet, cruising level FL350, departure frequency 124.5, squawk 1234"
    )
    assert [found.action for found in cleared] == [
        "route_clearance",
        "level",
        "cruise_level",
        "departure_frequency",
        "squawk",
    ]
    assert cleared[1].when.event == "airborne"


def test_a_crossing_restriction_keeps_its_fix_and_bound():
    (cross,) = read("cross DOGAR at 8000 feet or above")
    assert (cross.fix, cross.feet, cross.bound) == ("DOGAR", 8000, "at_least")
    assert say(cross, "en").text == "cross DOGAR at 8000 feet or above"


def test_every_action_has_words_in_both_languages():
    for phrase in PHRASES.values():
        if not phrase.needs_value and phrase.action not in MODIFIERS:
            fields = {"taxi": {"value": []}, "hold": {"value": "PIKAS"}}.get(phrase.action, phrase.fixed)
            assert all(say(Command(action=phrase.action, **fields), language).text for language in ("zh", "en"))


def test_values_and_questions_alone():
    assert say_value(Command(action="level", value=7500, unit="m", feet=24600), "zh") == ("7500", "拐五")
    assert say(Command(action="squawk", value="4300"), "en").spoken == "squawk four three zero zero"
    assert (say_again("heading", "zh").text, say_again("all", "en").text) == ("请重复航向", "say again")


def test_a_number_in_a_remark_is_no_frequency():
    assert [found.action for found in read("地面风230度9米秒，跑道09R，可以起飞")] == ["remark", "takeoff"]


def test_a_condition_that_was_not_made_out_holds_back_every_manoeuvre_after_it():
    items = items_in(tokenize("squawk 4521, after DOGAR descend to FL80, turn left heading 200, contact tower"), "en")
    items[1] = items[1]._replace(doubtful=True)
    commands, doubts = assemble(items, "en")
    assert ([command.action for command in commands], doubts) == (["squawk", "contact"], ["level", "heading"])


def test_a_routing_after_a_deviation_waits_for_the_weather():
    deviation, direct = read("deviation left approved, direct DOGAR")
    assert (deviation.when, direct.when.event) == (None, "weather")


def test_whom_to_contact_when_airborne_is_no_hand_off_in_a_route_clearance():
    assert [found.action for found in read("cleared to Oslo, when airborne contact 119.3")][1:] == [
        "departure_frequency"
    ]
    assert read("when airborne contact 119.3")[0].action == "contact"


@pytest.mark.parametrize(
    ("frequency", "spoken"),
    [("132.83", "one three two decimal eight three zero"), ("118.1", "one one eight decimal one")],
)
def test_a_channel_is_spoken_with_four_digits_or_six(frequency, spoken):
    assert say(Command(action="contact", value=frequency), "en").spoken == f"contact {spoken}"


def test_a_frequency_that_names_no_channel_is_no_command():
    assert not any(found.value == "118.02" for found in read("contact 118.020"))
