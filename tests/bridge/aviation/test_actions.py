"""The table of actions, and that every reader of it knows every action."""

import re
from pathlib import Path
from typing import get_args

import pytest
from pydantic import ValidationError

from agent.phraseology.phrases import read, say
from agent.phraseology.table import MODIFIERS, PHRASES
from bridge.aviation.actions import ACTIONS, Action
from bridge.aviation.clearances import after
from bridge.aviation.commands import Command, Condition
from bridge.console.facts import FACTS
from bridge.flying.cockpit import HANDLERS
from bridge.messages import validate

CHANNELS = {traits.channel or action for action, traits in ACTIONS.items()}
MANUAL = (Path(__file__).parents[3] / "docs" / "commands.md").read_text("utf-8")


def test_the_type_the_table_and_the_phrases_have_the_same_actions():
    assert set(get_args(Action)) == set(ACTIONS) == {phrase.action for phrase in PHRASES.values()} - set(MODIFIERS)


@pytest.mark.parametrize("action", ACTIONS)
def test_an_action_is_missing_nowhere(action):
    traits = ACTIONS[action]
    assert {*traits.cancels, *traits.ends, *traits.completes} <= CHANNELS
    assert set(traits.fields) <= set(Command.model_fields)
    assert traits.flown != "yes" or (traits.channel or action) in HANDLERS
    for other in filter(None, (traits.undone_by, traits.lapses_to)):
        assert say(Command(action=other), "zh").text
    if traits.role != "dialogue":
        assert f"`{action}`" in MANUAL
        assert FACTS["actions"][action]["name"] == [traits.english, traits.chinese]
        assert set(re.findall(r"{(\w+)}", traits.block)) <= {"value", "degrees", "speed", "type", "side"}


@pytest.mark.parametrize(
    "fields",
    [
        {"action": "levle", "value": 9000, "unit": "ft", "feet": 9000},
        {"action": "level", "value": 9000, "unit": "furlong", "feet": 9000},
        {"action": "level", "value": 9000, "unit": "kt"},
        {"action": "level", "value": 9000, "unit": "ft"},
        {"action": "heading"},
        {"action": "heading", "value": "north"},
        {"action": "heading", "value": 90, "station": "tower"},
        {"action": "go_around", "value": 1},
        {"action": "squawk", "valeu": "1234"},
    ],
)
def test_what_is_no_command_cannot_be_built(fields):
    with pytest.raises(ValidationError):
        Command(**fields)


def test_a_missing_number_is_never_zero():
    for said in (Command(action="present_heading"), Condition(event="final")):
        with pytest.raises(TypeError, match="no number"):
            _ = said.number


def test_a_client_leaves_out_what_a_later_release_added_and_whatever_waits_for_it():
    commands = [
        {"action": "heading", "value": 90, "smoothly": True},
        {"action": "loop", "value": 2},
        {"action": "heading", "value": 180, "when": {"event": "previous"}},
        {"action": "heading", "value": 270, "when": {"event": "sunset"}},
        {"action": "squawk", "value": "1234"},
    ]
    call = validate("call", {"seq": 1, "kind": "readback", "commands": commands})
    assert [(command.action, command.value) for command in call.commands] == [("heading", 90), ("squawk", "1234")]


@pytest.mark.parametrize(
    ("transmissions", "in_force"),
    [
        (["heading 240, cleared ILS runway 27", "cleared to land", "go around"], {"go_around"}),
        (["cleared to land", "climb to 4000 feet, go around"], {"level", "go_around"}),
        (["cleared ILS runway 27", "cleared to land", "cancel landing clearance"], {"approach", "cancel_landing"}),
        (["cleared to land", "cleared touch and go"], {"touch_and_go"}),
        (["expect ILS runway 27", "cleared ILS runway 27"], {"approach"}),
        (["line up runway 27", "cleared for take-off"], {"takeoff"}),
        (["line up runway 27, cleared for take-off"], {"takeoff"}),
        (["cleared for take-off", "hold position"], {"hold_position"}),
        (["hold short of runway 27", "cross runway 27"], {"cross_runway"}),
        (["hold short of runway 36", "cross runway 27"], {"hold_short", "cross_runway"}),
        (["cross runway 27", "hold short of runway 27"], {"hold_short"}),
        (["hold short of runway 27", "line up runway 27"], {"line_up"}),
        (["1000 feet per minute", "cross MARLO at 250 knots"], {"vertical_rate", "cross"}),
        (["1000 feet per minute", "cross MARLO at FL100"], {"cross"}),
    ],
)
def test_what_is_in_force(transmissions, in_force):
    held = {}
    for text in transmissions:
        held = after(held, read(text))
    assert {command.action for command in held.values()} == in_force


def test_a_command_as_a_dict_is_as_it_is_serialised():
    level = {"value": 9000, "unit": "ft", "feet": 9000}
    block = Command(action="block", **level, top=level, when={"event": "ready"}, until={"event": "fix", "value": "VYK"})
    for command in (block, Command(action="ask", value="able", about=block), Command(action="go_around")):
        assert list(command.as_dict().items()) == list(command.model_dump().items())
