"""From a standard readback, as a list of phrases with their values, to commands."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, NamedTuple, cast

from agent.phraseology.slots import Fields
from agent.phraseology.table import IN_PARTS, MODIFIERS, Phrase
from agent.phraseology.tokens import Token
from agent.phraseology.words import Language
from bridge.aviation.actions import ACTIONS, Action
from bridge.aviation.commands import CONTINGENCIES, Command, Condition
from bridge.aviation.traits import Traits

Doubt = Action | Literal["all"]  # what is to be asked for again


class Item(NamedTuple):
    """One phrase of a readback with the tokens of its value."""

    phrase: Phrase
    tokens: Sequence[Token] = ()
    doubtful: bool = False


class Reading(NamedTuple):
    commands: list[Command]
    doubts: list[Doubt]  # actions with a doubtful, missing or impossible value


def fields_of(item: Item, language: Language) -> Fields | None:
    """What the item says, or None if that cannot be made out."""
    phrase = item.phrase
    if item.doubtful or (phrase.needs_value and not item.tokens):
        return None
    value = phrase.slot.read(item.tokens, language) if phrase.slot and item.tokens else {}
    return None if value is None else phrase.fixed | value


@dataclass
class _Draft:
    """A command in the making."""

    action: Action
    fields: Fields = field(default_factory=dict)
    when: Condition | None = None
    until: Condition | None = None
    doubtful: bool = False
    unclear_when: bool = False

    @property
    def traits(self) -> Traits:
        return ACTIONS[self.action]

    def command(self) -> Command:
        return Command(action=self.action, when=self.when, until=self.until, **self.fields)


def assemble(items: Sequence[Item], language: Language) -> Reading:
    drafts: list[_Draft] = []
    waiting: list[tuple[Phrase, Fields | None]] = []
    for item in items:
        phrase, fields = item.phrase, fields_of(item, language)
        if phrase.action not in MODIFIERS:
            draft = _draft_for(phrase, drafts)
            _fill(draft, fields)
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
    for draft in drafts:
        draft.doubtful |= draft.action == "cross" and not (draft.fields.get("fix") and draft.fields.get("value"))
    doubts: list[Doubt] = list(dict.fromkeys(draft.action for draft in drafts if draft.doubtful))
    commands: list[Command] = []
    for command in (draft.command() for draft in drafts if draft.action not in doubts):
        if command not in commands:
            commands.append(command)
    return Reading(commands, doubts)


def _draft_for(phrase: Phrase, drafts: list[_Draft]) -> _Draft:
    """The command that a phrase starts or completes."""
    draft = _Draft(cast(Action, phrase.action))
    if phrase.action in IN_PARTS and phrase.slot and drafts and drafts[-1].action == phrase.action:
        if not drafts[-1].fields.get(phrase.slot.field):
            return drafts[-1]
        if phrase.action == "cross" and phrase.slot.field == "value":  # a level and a speed at one fix
            draft.fields["fix"] = drafts[-1].fields.get("fix")
    if phrase.action == "taxi":
        draft.fields["value"] = []
    drafts.append(draft)
    return draft


def _fill(draft: _Draft, fields: Fields | None) -> None:
    draft.doubtful |= fields is None
    draft.fields |= fields or {}
    if "when" in draft.fields:
        draft.when = Condition(**draft.fields.pop("when"))


def _modify(draft: _Draft, phrase: Phrase, fields: Fields | None) -> None:
    if fields is None:
        # Without its condition a command would be flown too early. A lost limit only shortens the readback.
        if phrase.action == "when":
            draft.doubtful = draft.unclear_when = True
    elif phrase.action == "when":
        draft.when = Condition(**fields)
    elif phrase.action == "until":
        draft.until = Condition(**fields)
    elif "bound" in draft.traits.fields:
        draft.fields |= fields


def _share_runway(drafts: list[_Draft]) -> None:
    naming = [draft for draft in drafts if draft.traits.value == "runway" or draft.action == "runway"]
    named = {draft.fields["value"] for draft in naming if draft.fields.get("value")}
    lacking = [draft for draft in naming if not draft.fields.get("value") and draft.action != "runway"]
    unclear = len(named) > 1 or any(draft.doubtful for draft in naming if draft.action == "runway")
    for draft in lacking:
        draft.fields["value"] = next(iter(named), None)
        draft.doubtful |= unclear
    if any(draft.action != "runway" for draft in naming) and len(named) <= 1:
        drafts[:] = [draft for draft in drafts if draft.action != "runway"]


def _settle_repeats(drafts: list[_Draft]) -> None:
    """Two headings at once cannot both be meant. A clearance said twice is given once, in its fuller form."""
    for first, second in combinations(drafts, 2):
        if not (first.traits.single and (first.action, first.when) == (second.action, second.when)):
            continue
        differ = {name for name in first.fields | second.fields if first.fields.get(name) != second.fields.get(name)}
        if not differ & {"value", "direction", "bound"}:
            first.doubtful = second.doubtful = first.doubtful or second.doubtful
            first.fields = second.fields = first.fields | second.fields
            first.until = second.until = second.until or first.until
        elif not (differ & {"bound", "unit"} or first.until or second.until or "fix" in first.fields | second.fields):
            first.doubtful = True


def _share_contingency(drafts: list[_Draft]) -> None:
    """ "In case of missed approach" holds for all that follows, so none of it may wait for something else instead."""
    running = None
    for draft in drafts:
        event = draft.when.event if draft.when else None
        if event in CONTINGENCIES:
            running = draft.when
        elif running and draft.traits.contingent and event != "previous":
            draft.doubtful |= event is not None
            draft.when = running


def _share_conditions(drafts: list[_Draft]) -> None:
    """A condition holds for the manoeuvres that follow it, and a route clearance for when airborne."""
    airborne = Condition(event="airborne") if any(draft.action == "route_clearance" for draft in drafts) else None
    running, unclear = None, False
    for draft in drafts:
        if not draft.traits.manoeuvre:
            running, unclear = None, False
            continue
        unclear = draft.unclear_when or (unclear and draft.when is None)
        draft.doubtful |= unclear
        if draft.when:
            running = None if draft.when.event in ("previous", "ready") else draft.when
        else:
            draft.when = running or airborne
