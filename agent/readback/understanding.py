"""From the network's clauses and checked items to what each aircraft was told. Every clause is accounted for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from agent.phraseology.callsigns import Airlines
from agent.phraseology.grammar import Doubt, Item
from agent.phraseology.reader import items_in
from agent.phraseology.table import PHRASES, Phrase
from agent.phraseology.tokens import Token
from agent.phraseology.words import Language
from agent.readback.addresses import Address, Addressing
from agent.readback.check import Placed
from agent.readback.clauses import Clause
from agent.readback.context import Context
from agent.readback.garbled import lost_a_number, lost_a_taxiway, spoilt_clearances
from agent.readback.heads import Tags
from agent.readback.heard import Addressee, Heard, Transmission
from agent.readback.layout import Part
from agent.readback.leftovers import (
    changes_meaning,
    forbidden_before_maintain,
    level_limit,
    opens_with_a_lost_condition,
)
from agent.readback.passed_over import stray_callsign
from agent.readback.remarks import as_the_pilot_says, remark_item
from agent.readback.routings import in_flying_order
from agent.readback.spoken_callsigns import WAKE, words_after_callsign
from agent.readback.stray_digits import without_overlong_values
from agent.readback.vocabulary import Vocabulary
from bridge.aviation.actions import ACTIONS
from bridge.aviation.commands import Command, Direction
from bridge.traffic import Aircraft

_NOBODY = Aircraft(callsign="?")
_ORDERS = (Part.INSTRUCTION, Part.REMARK)


@dataclass(frozen=True)
class Understanding:
    transmission: Transmission
    language: Language
    tokens: Sequence[Token]
    tags: Tags
    items: Sequence[Placed] | None  # None: the readback did not come to an end
    airlines: Airlines
    vocabulary: Vocabulary

    def heard(self) -> Heard:
        if any(clause.part == Part.BROADCAST for clause in self.tags.clauses):
            return replace(self._told(Address()), for_others=True, broadcast=True)
        addressing = Addressing(self.transmission, self.language, self.tokens, self.tags, self.airlines)
        first, *others = map(self._told, addressing.addresses())
        return replace(first, others=tuple(others)) if others else first

    def _words(self, clause: Clause) -> Sequence[Token]:
        return self.tokens[clause.places.start : clause.places.stop]

    def _told(self, address: Address) -> Heard:
        language, addressees = self.language, self._addressees(address)
        if address.said and not addressees:
            return Heard(language, for_others=True)
        if self.items is None or not all(match.sure for match in address.matches):
            return Heard(language, addressees, doubts=("all",))
        clauses, placed = self._accounted_for(address, self.items)
        aircraft = addressees[0].aircraft if addressees else self.transmission.last_addressed or _NOBODY
        aircraft = self.transmission.with_chart(aircraft)
        items = [item for _, item in sorted(placed, key=itemgetter(0))]
        context = self._context(aircraft, items)
        commands, doubts = context.reading()
        for clause in clauses:
            if clause.part == Part.QUESTION:
                commands += self._asked(clause, aircraft)
        asked: list[Doubt] = [action for action in doubts if action == "all" or ACTIONS[action].read_back]
        if not (commands or asked) and _wants_a_reply(address, clauses):
            asked = ["all"]
        side, unknown_fixes = _side_of_the_turn(items) if "heading" in asked else None, tuple(context.unknown_fixes)
        return Heard(language, addressees, False, tuple(commands), tuple(asked), unknown_fixes, side=side)

    def _addressees(self, address: Address) -> tuple[Addressee, ...]:
        said = "".join([token.key for token in address.said])
        wake = next((word for word in WAKE if word in said[1:]), "")
        named = [match.aircraft for match in address.matches]
        return tuple([Addressee(each, self.airlines.words(each, self.language, wake)) for each in named])

    def _accounted_for(self, address: Address, items: Sequence[Placed]) -> tuple[list[Clause], list[Placed]]:
        """The clauses that are for this address, and their items, with one for each that must be read back."""
        start, end = address.start, address.end
        clauses = [clause for clause in self.tags.clauses if start <= clause.places.start < end]
        placed = [entry for entry in items if start <= entry[0] < end or entry[0] == end == math.inf]
        clauses, placed = _with_a_whole_message(clauses, placed)
        if self.language == "zh":
            clauses, placed = self._with_level_limits(clauses, placed)
        else:
            placed = self._without_forbidden_verbs(clauses, placed)
        clauses, placed = self._with_standard_phrases(clauses, placed)
        clauses, placed = self._with_leftovers(clauses, placed)
        placed = self._unless_for_another(address, clauses, placed)
        placed = self._unless_a_taxiway_is_lost(clauses, placed)
        placed = without_overlong_values(clauses, placed, self.tokens, self.transmission.source)
        placed += [(clause.places.start, item) for clause in clauses for item in self._items_of(clause, placed)]
        if self.transmission.source == "steered" and lost_a_number(
            clauses, placed, self.tokens, self.vocabulary.common
        ):
            placed.append((math.inf, Item(PHRASES["remark"], doubtful=True)))
        return clauses, placed

    def _with_level_limits(self, clauses: list[Clause], placed: list[Placed]) -> tuple[list[Clause], list[Placed]]:
        for clause in clauses:
            if clause.part in _ORDERS and (limit := level_limit(self._words(clause))):
                placed = [*(each for each in placed if not clause.holds(each[0])), (clause.places.start, limit)]
                clauses = _as_an_instruction(clause, clauses)
        return clauses, placed

    def _without_forbidden_verbs(self, clauses: list[Clause], placed: list[Placed]) -> list[Placed]:
        for clause in clauses:
            if clause.part == Part.INSTRUCTION and (verb := forbidden_before_maintain(self._words(clause))):
                forbidding, run_on = Item(PHRASES[f"do_not_{verb}"]), PHRASES[f"{verb}_maintain"]
                placed = [
                    (
                        at,
                        item._replace(phrase=PHRASES["maintain"])
                        if clause.holds(at) and item.phrase is run_on
                        else item,
                    )
                    for at, item in placed
                ]
                if all(item.phrase is not forbidding.phrase for _, item in placed):
                    placed.append((clause.places.start, forbidding))
        return placed

    def _with_standard_phrases(self, clauses: list[Clause], placed: list[Placed]) -> tuple[list[Clause], list[Placed]]:
        """Where the network is unsure of a clause that is word for word one standard phrase, it is that phrase."""
        for clause in [each for each in clauses if each.part in _ORDERS]:
            settled = any(clause.holds(at) and not item.doubtful for at, item in placed)
            if not settled and (phrase := self._standard_phrase(clause)):
                placed = [each for each in placed if not (each[1].doubtful and each[1].phrase.action == phrase.action)]
                placed.append((clause.places.start, Item(phrase)))
                clauses = _as_an_instruction(clause, clauses)
        return clauses, placed

    def _standard_phrase(self, clause: Clause) -> Phrase | None:
        """A clearance with no value, that stands between pauses or callsigns and is no phrase of a centre's own."""
        if clause.part == Part.REMARK and not (clause.topic and clause.topic.slot):
            return None
        called = {at for each in self.tags.clauses if each.part == Part.CALLSIGN for at in each.places}
        beside = [at for at in (clause.places.start - 1, clause.places.stop) if 0 <= at < len(self.tokens)]
        if any(at not in called and self.tokens[at].key != "," for at in beside):
            return None
        match items_in(self._words(clause), self.language):
            case [Item(phrase, [])] if phrase.traits and phrase.traits.flown == "yes" and not phrase.needs_value:
                return phrase
        return None

    def _with_leftovers(self, clauses: list[Clause], placed: list[Placed]) -> tuple[list[Clause], list[Placed]]:
        """An instruction with a word left over that matters is a remark, with any aside that it runs on into."""
        for first in [clause for clause in clauses if clause.part == Part.INSTRUCTION]:
            items = [item for at, item in placed if first.holds(at)]
            last = self._run_on_from(first, clauses) if items and items[-1].phrase.action == "approve" else first
            if changes_meaning(self.tokens[first.places.start : last.places.stop], items):
                remark = Clause(Part.REMARK, range(first.places.start, last.places.stop), PHRASES["remark"])
                clauses = [*clauses[: clauses.index(first)], remark, *clauses[clauses.index(last) + 1 :]]
                placed = [entry for entry in placed if not first.holds(entry[0])]
            elif opens_with_a_lost_condition(self._words(first), items):
                placed = [(first.places.start - 0.5, Item(PHRASES["if_required"])), *placed]
        return clauses, placed

    def _run_on_from(self, clause: Clause, clauses: list[Clause]) -> Clause:
        """The aside that follows it with no pause, or else itself."""
        aside = next(iter(clauses[clauses.index(clause) + 1 :]), None)
        joined = aside and aside.part in (Part.INFORMATION, Part.REMARK) and self._words(aside)[0].key != ","
        return aside if aside and joined else clause

    def _unless_for_another(self, address: Address, clauses: list[Clause], placed: list[Placed]) -> list[Placed]:
        """What follows words that may be another aircraft's callsign is asked for."""
        stray = stray_callsign(clauses, self.tags, placed, self.tokens, self.airlines)
        unsure_from = min(address.unsure_from, stray or math.inf)
        if unsure_from == math.inf:
            return placed
        return [(at, item._replace(doubtful=True) if at > unsure_from else item) for at, item in placed]

    def _unless_a_taxiway_is_lost(self, clauses: list[Clause], placed: list[Placed]) -> list[Placed]:
        taxi = [item for _, item in placed if item.phrase.action == "taxi"]
        # A recogniser writes a letter that it mishears as some real word, which may be a rare one that is known.
        known = self.vocabulary.common if self.transmission.source in ("recognised", "steered") else self.vocabulary.ids
        if not (taxi and lost_a_taxiway(clauses, placed, self.tokens, known)):
            return placed
        return [(at, item._replace(doubtful=True) if item in taxi else item) for at, item in placed]

    def _context(self, aircraft: Aircraft, items: Sequence[Item]) -> Context:
        turned = [
            item._replace(tokens=as_the_pilot_says(item.tokens)) if item.phrase.repeats_words else item
            for item in in_flying_order(items, self.tokens)
        ]
        return Context(self.transmission, aircraft, self.tokens, turned, self.language)

    def _items_of(self, clause: Clause, placed: Sequence[Placed]) -> list[Item]:
        """For a clause that has no items of its own. An instruction in which none was found is repeated as it was."""
        words = self._words(clause)
        if clause.part == Part.REMARK and clause.topic:
            if all(each.is_digit or each.key in ",." for each in words):  # a number alone is nothing to repeat
                return [Item(PHRASES["remark"], doubtful=True)] if any(each.is_digit for each in words) else []
            spoilt = spoilt_clearances(words, self.vocabulary.ids, self.language) if clause.topic.slot else []
            return spoilt or [remark_item(clause.topic, words, self.language)]
        if clause.part == Part.INFORMATION and clause.topic and clause.topic.action == "traffic":
            return [Item(clause.topic)]
        if clause.part != Part.INSTRUCTION or len(words) <= 2:
            return []
        starts = [at for at, _ in placed] + [found.start for found in self.tags.proposals if found.confidence > 0.5]
        if any(map(self._with_its_correction(clause).holds, starts)):
            return []
        return spoilt_clearances(words, self.vocabulary.ids, self.language) or [Item(PHRASES["remark"], words)]

    def _with_its_correction(self, clause: Clause) -> Clause:
        """An instruction that breaks off for a correction goes on after it."""
        after = [each for each in self.tags.clauses if each.places.start >= clause.places.stop]
        if after and after[0].part == Part.WITHDRAWN:
            rest = next((each for each in after if each.part not in (Part.WITHDRAWN, Part.COURTESY)), None)
            if rest and rest.part == Part.INSTRUCTION:
                return clause._replace(places=range(clause.places.start, rest.places.stop))
        return clause

    def _asked(self, clause: Clause, aircraft: Aircraft) -> list[Command]:
        """A question, once for each thing that it offers or wants confirmed."""
        assert clause.topic
        inside = [found for found in self.tags.offered if found.start in clause.places]
        items = [Item(found.phrase, [self.tokens[at] for at in found.places]) for found in inside]
        commands = self._context(aircraft, items).reading().commands
        offers = [each for each in commands if each.traits.read_back or each.value]
        question = Command(action="ask", **clause.topic.fixed)
        if question.value in ("distance", "estimate"):
            asked = [question.changed(fix=each.value, name=each.name) for each in offers if each.action == "direct"]
        else:
            asked = [question.changed(about=each) for each in offers]
        return asked or [question]


def _as_an_instruction(clause: Clause, clauses: list[Clause]) -> list[Clause]:
    return [Clause(Part.INSTRUCTION, each.places) if each is clause else each for each in clauses]


def _with_a_whole_message(clauses: list[Clause], placed: list[Placed]) -> tuple[list[Clause], list[Placed]]:
    """All that follows "relay" is the message, however like a clearance it is."""
    for at, relay in enumerate(clauses):
        if relay.topic and relay.topic.action == "relay":
            last = max(each.places.stop for each in clauses if each.part not in (Part.COURTESY, Part.CALLSIGN))
            whole = relay._replace(places=range(relay.places.start, last))
            return [*clauses[:at], whole], [entry for entry in placed if entry[0] <= relay.places.start - 1]
    return clauses, placed


def _wants_a_reply(address: Address, clauses: Sequence[Clause]) -> bool:
    """Whether there is more to it than a callsign, a greeting and information."""
    more = any(clause.part not in (Part.CALLSIGN, Part.COURTESY, Part.INFORMATION) for clause in clauses)
    return more or bool(words_after_callsign(address.said))


def _side_of_the_turn(items: Sequence[Item]) -> Direction | None:
    sides = {item.phrase.fixed.get("direction") for item in items if item.phrase.action == "heading"}
    return sides.pop() if len(sides) == 1 else None
