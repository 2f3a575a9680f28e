"""From a standard readback, as a list of phrases with their values, to commands."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Literal, NamedTuple, cast

from agent.phraseology.slots import Fields
from agent.phraseology.table import IN_PARTS, MODIFIERS, Phrase
from agent.phraseology.tokens import Token
from agent.phraseology.words import Language
from bridge.aviation.actions import ACTIONS, Action
from bridge.aviation.commands import CONTINGENCIES, Command, Condition
from bridge.aviation.traits import Traits

_PLACE = ("fix", "distance_nm", "km", "relation", "compass")
_VAGUE = ("previous", "ready")  # the events of "then" and "when ready"
_NEEDED = {"cross": ("fix", "value"), "block": ("top",), "radial": ("fix",), "hold": ("value",)}
Doubt = Action | Literal["all"]  # what is to be asked for again


class Item(NamedTuple):
    """One phrase of a readback with the tokens of its value."""

    phrase: Phrase
    tokens: Sequence[Token] = ()
    doubtful: bool = False

    def places(self, tokens: Sequence[Token]) -> range:
        """From the first token of its value to the last, among the transmission's. It must have a value."""
        return range(tokens.index(self.tokens[0]), tokens.index(self.tokens[-1]) + 1)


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


class _Modifier(NamedTuple):
    phrase: Phrase
    fields: Fields | None  # None: it was not made out


@dataclass(eq=False)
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

    @property
    def complete(self) -> bool:
        """Nothing is missing that a second phrase had to give."""
        if "distance_nm" in self.fields and not self.fields.get("fix"):
            return False
        needed = ("fix", "time") if self.action == "cross" and "time" in self.fields else _NEEDED.get(self.action, ())
        return all(map(self.fields.get, needed))

    def command(self) -> Command:
        unflown = self.traits.value == "echo" or (self.when is not None and self.when.event == "other")
        marks: Fields = {"flown": False} if unflown else {}
        return Command(action=self.action, when=self.when, until=self.until, **self.fields, **marks)


def assemble(items: Sequence[Item], language: Language) -> Reading:
    drafts: list[_Draft] = []
    waiting: list[_Modifier] = []
    for item in items:
        phrase, fields = item.phrase, fields_of(item, language)
        if phrase.action not in MODIFIERS:
            draft = _draft_for(phrase, drafts)
            _fill(draft, fields)
            waiting = [modifier for modifier in waiting if not _modify([draft], modifier)]
        elif phrase.forward or not _modify(drafts, _Modifier(phrase, fields)):
            waiting.append(_Modifier(phrase, fields))
    # With no command after it, it was said of the last one.
    homeless = [modifier.phrase for modifier in waiting if not _modify(drafts, modifier)]
    if len(drafts) > 1:
        _relate(drafts)
    doubts: list[Doubt] = [draft.action for draft in drafts if draft.doubtful or not draft.complete]
    doubts += [cast(Action, phrase.details[0]) if phrase.details else "all" for phrase in homeless]
    commands: list[Command] = []
    for draft in drafts:
        if draft.action not in doubts and (command := draft.command()) not in commands:
            commands.append(command)
    return Reading(commands, list(dict.fromkeys(doubts)))


def _draft_for(phrase: Phrase, drafts: list[_Draft]) -> _Draft:
    """The command that a phrase starts or completes."""
    draft = _Draft(cast(Action, phrase.action))
    last = drafts[-1] if drafts and drafts[-1].action == phrase.action else None
    if last and phrase.action == "route":
        return last
    if last and phrase.action in IN_PARTS and phrase.slot:
        if not last.fields.get(phrase.slot.field):
            return last
        if phrase.action == "cross" and phrase.slot.field == "value":  # a level and a speed at one fix
            draft.fields = {name: last.fields[name] for name in _PLACE if name in last.fields}
    if phrase.action == "taxi":
        draft.fields["value"] = []
    drafts.append(draft)
    return draft


def _fill(draft: _Draft, fields: Fields | None) -> None:
    draft.doubtful |= fields is None
    if fields and draft.action == "route":
        fields = {"value": [*draft.fields.get("value", ()), *fields["value"]]}
    draft.fields |= fields or {}
    if "when" in draft.fields:
        draft.when = Condition(**draft.fields.pop("when"))


def _takes(draft: _Draft, phrase: Phrase) -> bool:
    if phrase.action == "detail":
        return draft.action in phrase.details
    if phrase.action == "when" and draft.action in ("runway", "expedite"):  # these lean on the command beside them
        return False
    return draft.traits.role == "clearance" or draft.action in ("report", "approve")


def _modify(drafts: Sequence[_Draft], modifier: _Modifier) -> bool:
    """Give a condition or a detail to the last of the drafts that can take it. Says whether one could."""
    phrase, fields = modifier
    draft = next((each for each in reversed(drafts) if _takes(each, phrase)), None)
    if draft is None:
        return False
    if fields is None:
        draft.doubtful, draft.unclear_when = True, draft.unclear_when or phrase.action == "when"
    elif phrase.action == "when":
        draft.when = _both(draft.when, Condition(**fields), draft)
    elif phrase.action == "until":
        draft.until = _both(draft.until, Condition(**fields), draft)
    else:
        draft.doubtful |= any(draft.fields.get(name) not in (None, value) for name, value in fields.items())
        draft.fields |= fields
    return True


def _both(first: Condition | None, second: Condition, draft: _Draft) -> Condition:
    """A command waits for one thing. "Then" and "when ready" give way to anything more exact."""
    if first is None or first == second or first.event in _VAGUE:
        return second
    draft.doubtful |= second.event not in _VAGUE
    return first


def _relate(drafts: list[_Draft]) -> None:
    """What the commands of one transmission mean for each other."""
    _share_runway(drafts)
    _share_routing(drafts)
    _wait_for_the_weather(drafts)
    _note_departure_frequency(drafts)
    _share_contingency(drafts)
    _share_conditions(drafts)
    _settle_repeats(drafts)


def _share_routing(drafts: list[_Draft]) -> None:
    """A hold takes in the routing that leads to its fix, and a route goes on from the routing before it.

    A routing with a part in doubt is another routing without it.
    """
    legs = [draft for draft in drafts if draft.action in ("direct", "route", "airway")]
    if any(leg.doubtful for leg in legs):
        for leg in legs:
            leg.doubtful = True
    for before, draft in list(pairwise(each for each in drafts if each.traits.channel == "lateral")):
        if before.action != "direct":
            continue
        fix = before.fields.get("value")
        if draft.action == "hold" and draft.fields.setdefault("value", fix) == fix:
            draft.when, draft.doubtful = before.when or draft.when, draft.doubtful or before.doubtful
            draft.when = None if draft.when and draft.when.event == "previous" and not before.when else draft.when
            drafts.remove(before)
        elif draft.action == "route":
            draft.when = draft.when or Condition(event="previous")


def _wait_for_the_weather(drafts: list[_Draft]) -> None:
    """A routing that follows a deviation is for when the deviation is over. At once, it would cancel it."""
    deviating = False
    for draft in drafts:
        vague = not draft.when or draft.when.event in _VAGUE
        if deviating and vague and draft.action in ("direct", "resume_navigation"):
            draft.when = Condition(event="weather")
        deviating |= draft.action == "deviation"


def _note_departure_frequency(drafts: list[_Draft]) -> None:
    """In a route clearance, whom to contact when airborne is something to note, and no hand-off yet."""
    if not any(draft.action == "route_clearance" for draft in drafts):
        return
    for draft in drafts:
        if draft.action == "contact" and draft.when and draft.when.event == "airborne" and draft.fields.get("value"):
            draft.action, draft.when, draft.fields = "departure_frequency", None, {"value": draft.fields["value"]}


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
        if (first.action, first.when) != (second.action, second.when):
            continue
        if first.traits.value in ("fix", "frequency") and first.action != "hold":
            values = {first.fields.get("value"), second.fields.get("value")}
            first.doubtful |= len(values - {None}) > 1
        if not first.traits.single:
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
        traits, echo = draft.traits, draft.traits.value == "echo"
        if not (traits.manoeuvre or draft.when) and (echo or traits.role != "clearance"):
            continue
        if not (traits.manoeuvre or echo):
            running, unclear = None, False
            continue
        unclear = draft.unclear_when or (unclear and draft.when is None)
        draft.doubtful |= unclear
        if draft.when:
            running = None if draft.when.event in _VAGUE else draft.when
        else:
            draft.when = running or airborne
