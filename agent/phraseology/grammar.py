"""From a standard readback, as a list of phrases with their values, to commands."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from agent.phraseology.slots import Fields
from agent.phraseology.table import IN_PARTS, MODIFIERS, Phrase
from agent.phraseology.tokens import Token
from agent.phraseology.words import Language
from bridge.commands import CONTINGENCIES, Command

MANOEUVRES = frozenset({"level", "vertical_rate", "heading", "turn", "speed", "direct", "offset"})
# These take the runway named anywhere in the transmission.
ON_A_RUNWAY = frozenset(
    {"line_up", "takeoff", "land", "approach", "expect_approach", "intercept"}
    | {"touch_and_go", "low_approach", "option", "join"}
)
_IN_A_CONTINGENCY = MANOEUVRES | {"present_heading", "level_off", "hold", "orbit", "procedure", "squawk", "contact"}
_ONE_AT_A_TIME = ON_A_RUNWAY | {"level", "heading", "turn", "speed", "squawk", "qnh"}
_BOUNDED = frozenset({"level", "vertical_rate", "speed", "cross"})


class Item(NamedTuple):
    """One phrase of a readback with the tokens of its value."""

    phrase: Phrase
    tokens: Sequence[Token] = ()
    doubtful: bool = False


class Reading(NamedTuple):
    commands: list[Command]
    doubts: list[str]  # actions with a doubtful, missing or impossible value


def fields_of(item: Item, language: Language) -> Fields | None:
    """What the item says, or None if that cannot be made out."""
    phrase = item.phrase
    if item.doubtful or (phrase.needs_value and not item.tokens):
        return None
    value = phrase.slot.read(item.tokens, language) if phrase.slot and item.tokens else {}
    return None if value is None else phrase.fixed | value


def assemble(items: Sequence[Item], language: Language) -> Reading:
    drafts: list[Fields] = []
    waiting: list[tuple[Phrase, Fields | None]] = []
    for item in items:
        phrase, fields = item.phrase, fields_of(item, language)
        if phrase.action not in MODIFIERS:
            draft = _draft_for(phrase, drafts)
            draft.update(fields or {})
            draft["doubtful"] = draft.get("doubtful") or fields is None
            if phrase.action not in ("runway", "expedite"):
                while waiting:
                    _modify(draft, *waiting.pop())
        elif phrase.forward:
            waiting.append((phrase, fields))
        elif drafts:
            _modify(drafts[-1], phrase, fields)
    while waiting and drafts:  # with no command after it, it was said of the last one
        _modify(drafts[-1], *waiting.pop())
    _share_runway(drafts)
    _share_contingency(drafts)
    _share_conditions(drafts)
    _settle_repeats(drafts)
    doubts = list(dict.fromkeys(draft["action"] for draft in drafts if draft["doubtful"]))
    commands: list[Command] = []
    for command in (Command(**draft) for draft in drafts if draft["action"] not in doubts):
        if command not in commands:
            commands.append(command)
    return Reading(commands, doubts)


def _draft_for(phrase: Phrase, drafts: list[Fields]) -> Fields:
    """The command that a phrase starts or completes."""
    draft: Fields = {"action": phrase.action}
    if phrase.action in IN_PARTS and phrase.slot and drafts and drafts[-1]["action"] == phrase.action:
        if not drafts[-1].get(phrase.slot.field):
            return drafts[-1]
        if phrase.action == "cross" and phrase.slot.field == "value":  # a level and a speed at one fix
            draft["fix"] = drafts[-1].get("fix")
    if phrase.action == "taxi":
        draft["value"] = []
    drafts.append(draft)
    return draft


def _modify(draft: Fields, phrase: Phrase, fields: Fields | None) -> None:
    if fields is None:
        # Without its condition a command would be flown too early. A lost limit only shortens the readback.
        if phrase.action == "when":
            draft["doubtful"] = draft["unclear_when"] = True
    elif phrase.action != "detail":
        draft[phrase.action] = fields
    elif draft["action"] in _BOUNDED:
        draft.update(fields)


def _share_runway(drafts: list[Fields]) -> None:
    naming = [draft for draft in drafts if draft["action"] in ON_A_RUNWAY | {"runway"}]
    named = {draft["value"] for draft in naming if draft.get("value")}
    lacking = [draft for draft in naming if not draft.get("value") and draft["action"] != "runway"]
    unclear = len(named) > 1 or any(draft["doubtful"] for draft in naming if draft["action"] == "runway")
    for draft in lacking:
        draft["value"] = next(iter(named), None)
        draft["doubtful"] |= unclear
    if any(draft["action"] != "runway" for draft in naming) and len(named) <= 1:
        drafts[:] = [draft for draft in drafts if draft["action"] != "runway"]


def _settle_repeats(drafts: list[Fields]) -> None:
    """Two headings at once cannot both be meant. A clearance said twice is given once, in its fuller form."""
    for first, second in combinations(drafts, 2):
        alike = all(first.get(name) == second.get(name) for name in ("action", "when", "bound"))
        if alike and first["action"] in _ONE_AT_A_TIME:
            if first.get("value") == second.get("value") and first.get("direction") == second.get("direction"):
                second["doubtful"] |= first["doubtful"]
                first |= second
                second |= first
            elif not {"until", "fix"} & {*first, *second} and first.get("unit") == second.get("unit"):
                first["doubtful"] = True


def _share_contingency(drafts: list[Fields]) -> None:
    """ "In case of missed approach" holds for all that follows, so none of it may wait for something else instead."""
    running = None
    for draft in drafts:
        event = draft.get("when", {}).get("event")
        if event in CONTINGENCIES:
            running = draft["when"]
        elif running and draft["action"] in _IN_A_CONTINGENCY and event != "previous":
            draft["doubtful"] |= event is not None
            draft["when"] = running


def _share_conditions(drafts: list[Fields]) -> None:
    """A condition holds for the manoeuvres that follow it, and a route clearance for when airborne."""
    on_the_ground = any(draft["action"] == "route_clearance" for draft in drafts)
    running, unclear = None, False
    for draft in drafts:
        unclear = draft["action"] in MANOEUVRES and (
            draft.pop("unclear_when", False) or (unclear and "when" not in draft)
        )
        draft["doubtful"] |= unclear
        if draft["action"] not in MANOEUVRES:
            running = None
        elif "when" in draft:
            running = draft["when"] if draft["when"]["event"] not in ("previous", "ready") else None
        elif running or on_the_ground:
            draft["when"] = running or {"event": "airborne"}
        if draft["action"] == "cross":
            draft["doubtful"] |= not (draft.get("fix") and draft.get("value"))
