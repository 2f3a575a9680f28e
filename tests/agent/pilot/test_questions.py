import re

import pytest

from agent.phraseology.table import PHRASES
from agent.pilot.wording import WORDINGS
from bridge.aviation.commands import Command

JET = {"callsign": "FIN62", "type": "A320", "lat": 50, "lon": 0, "altitude_ft": 24000, "heading_deg": 75}
JET |= {"track_deg": 80, "airspeed_kt": 290, "groundspeed_kt": 420, "vertical_rate_fpm": 0, "frequency": "124.35"}
CHART = {"fixes": {"TULPO": [50.7, 0]}, "runways": {"09": {"lat": 50, "lon": 1, "course_deg": 90}}}
CHART |= {"wind": {"from_deg": 250, "speed_kt": 12}}
TOPICS = [phrase.fixed["value"] for phrase in PHRASES.values() if phrase.action == "ask"]


def ask(on, topic, language="en", **fields):
    return on.say("FIN62", "", language=language, commands=(Command(action="ask", value=topic, **fields),))


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("emergency", [None, "engine_failure", "depressurisation", "medical", "low_fuel", "tcas"])
def test_every_question_that_is_understood_has_an_answer(radio, language, emergency):
    on = radio(JET)
    on.control({"chart": CHART} | ({"emergency": {"callsign": "FIN62", "kind": emergency}} if emergency else {}))
    for topic in TOPICS:
        reply = ask(on, topic, language)
        assert (reply.kind, reply.commands) == ("say_again" if topic in ("other", "confirm") else "answer", []), topic
        assert not re.search(r"\d|not available|无法提供", reply.spoken), reply


def test_a_level_in_feet_is_not_confirmed_in_metres(radio):
    on = radio(JET)
    on.say("FIN62", "descend to 6000 feet")
    reply = ask(on, "confirm", about={"action": "level", "value": 6000, "unit": "m", "feet": 19700})
    assert reply.text.startswith("Negative")


def test_both_languages_have_as_many_wordings():
    assert all(len(row["en"]) == len(row["zh"]) for row in WORDINGS.values())


@pytest.mark.parametrize(
    ("given", "topic", "said"),
    [
        ({"persons_on_board": 143}, "persons", "143 persons on board"),
        ({"endurance_min": 95}, "endurance", "Endurance 95 minutes"),
        ({"endurance_min": 95}, "holding_time", "We can hold for 45 minutes"),
        ({"alternate": "EFTP"}, "alternate", "Our alternate is EFTP"),
        ({"requested_level_ft": 36000}, "requested_level", "Request FL360"),
        ({"squawk": 417}, "squawk", "Squawking 0417"),
        ({"stand": "B14"}, "stand", "Stand B14"),
        ({"mach": 0.743}, "mach", "Mach 0.74"),
        ({}, "mach", "Mach 0.68"),
        ({}, "position", "42 miles south of TULPO"),
    ],
)
def test_what_the_simulator_gives_is_what_the_crew_says(radio, given, topic, said):
    on = radio(JET | given)
    on.control({"chart": CHART})
    assert ask(on, topic).text.startswith(said)


def test_an_estimate_comes_from_the_distance_and_the_ground_speed(radio):
    on = radio(JET)
    on.control({"chart": CHART})
    on.wait(9 * 3600 + 57 * 60)
    assert ask(on, "estimate", fix="TULPO").text.startswith("Estimating TULPO at 1003, in 6 minutes")


@pytest.mark.parametrize("topic", ["level", "heading", "speed", "mach", "position", "distance", "estimate", "rate"])
def test_nothing_measured_is_made_up(radio, topic):
    assert "not available" in ask(radio({"callsign": "FIN62"}), topic).text


def test_made_up_facts_stay_the_same_fit_the_type_and_burn_fuel(radio):
    on = radio(JET | {"type": "AT72"})
    topics = ["persons", "origin", "destination", "alternate", "requested_level", "squawk", "stand"]
    first, fuel = [ask(on, topic).text for topic in topics], int(ask(on, "endurance").text.split()[1])
    on.wait(1800, "FIN62", lat=47, lon=9, track_deg=270, vertical_rate_fpm=900)
    assert [ask(on, topic).text for topic in topics] == first
    assert 45 < int(first[0].split()[0]) <= 72
    assert int(ask(on, "endurance").text.split()[1]) == fuel - 30


@pytest.mark.parametrize(
    ("topic", "about", "said"),
    [
        ("able", {"action": "level", "value": 37000, "unit": "ft", "feet": 37000}, "Affirm"),
        ("able", {"action": "level", "value": 43000, "unit": "ft", "feet": 43000}, "Negative, our ceiling"),
        ("confirm", {"action": "level", "value": 24000, "unit": "ft", "feet": 24000}, "Affirm, maintaining FL240"),
        ("confirm", {"action": "level", "value": 25000, "unit": "ft", "feet": 25000}, "Negative, maintaining FL240"),
        ("confirm", {"action": "heading", "value": 95}, "Negative, heading 075"),
        ("confirm", {"action": "squawk", "value": "7500"}, "Negative, squawking"),
    ],
)
def test_a_yes_or_no_is_true_and_flies_nothing(radio, topic, about, said):
    reply = ask(radio(JET), topic, about=about)
    assert reply.text.startswith(said)
    assert reply.commands == []


def test_the_level_answer_follows_the_aircraft_and_not_its_clearance(radio):
    on = radio(JET)
    on.say("FIN62", "descend to FL150")
    on.wait(60, "FIN62", altitude_ft=25000, vertical_rate_fpm=1500)
    assert ask(on, "level").text.startswith("Passing FL250, climbing, cleared level FL150")


def test_a_broadcast_reaches_every_crew_in_silence(radio):
    on = radio(JET)
    on.say("FIN62", "QNH 1011")
    on.wait(5)
    assert on.say(None, "information D, QNH 1007", broadcast=True, for_others=True).kind == "silence"
    assert on.say("FIN62", "say QNH, say ATIS letter").text.startswith("QNH 1007, information D")
