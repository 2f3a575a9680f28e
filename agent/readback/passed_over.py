"""A second callsign that the network passed over. The first aircraft would otherwise fly what follows it."""

from collections.abc import Iterator, Sequence

from agent.phraseology.callsigns import Airlines
from agent.phraseology.tokens import Form, Token
from agent.readback.check import Placed
from agent.readback.clauses import Clause, with_clause
from agent.readback.heads import Proposal, Tags, taken_by
from agent.readback.layout import Part
from agent.readback.spoken_callsigns import airline_before, listed_callsign, plain_number, where_numbers_begin


def with_every_callsign(tags: Tags, items: Sequence[Placed], tokens: Sequence[Token], airlines: Airlines) -> Tags:
    """An airline's very name and a flight number that are in no value, and have an instruction after them."""
    for span in _listed(tags, _standing(tags, items), tokens, airlines):
        tags = tags._replace(clauses=with_clause(tags.clauses, Clause(Part.CALLSIGN, span)))
    return tags


def _standing(tags: Tags, items: Sequence[Placed]) -> list[Proposal]:
    starts = {start for start, item in items if not item.doubtful}
    return [found for found in tags.proposals if found.start in starts]


def _listed(tags: Tags, found: Sequence[Proposal], tokens: Sequence[Token], airlines: Airlines) -> Iterator[range]:
    called = next((clause.places.stop for clause in tags.clauses if clause.part == Part.CALLSIGN), len(tokens))
    last = found[-1].start if found else 0
    if not (numbers := where_numbers_begin(tokens, called, last)):
        return
    taken = taken_by(found)
    # "Delta 270" passes for the spelled name of a fix, even where no word leads to one.
    kept = taken_by(each for each in found if each.phrase.key not in ("direct", "after_fix"))
    for at in numbers:
        if at in kept or not (callsign := listed_callsign(tokens, at, airlines)):
            continue
        span, before = callsign.places, callsign.places.start - 1
        if before < called - 1 or span.stop > last or not kept.isdisjoint(span):
            continue
        unbidden = tokens[before].key == "," or (before in taken and not tokens[before].is_letter)
        if not taken.isdisjoint(span) and (not unbidden or any(tokens[each].mark == Form.FIX for each in span)):
            continue
        clause = next(each for each in tags.clauses if span.start in each.places)
        # Among other words of a remark or of information, it is only mentioned.
        opens = span.start == clause.places.start and clause.part not in (Part.CALLSIGN, Part.WITHDRAWN)
        alone = span.stop >= clause.places.stop or any(each.start in clause.places for each in found)
        if clause.part == Part.INSTRUCTION or (opens and alone):
            yield span


def stray_callsign(
    clauses: Sequence[Clause],
    tags: Tags,
    items: Sequence[Placed],
    tokens: Sequence[Token],
    airlines: Airlines,
) -> int | None:
    """Where a name that is in no value stands between two instructions, with what may be a flight number.

    A name is known by its capital, so it need not be in the airline table.
    """
    if len(items) < 2 or not (found := _standing(tags, items)):
        return None
    taken = taken_by(found)
    for at in where_numbers_begin(tokens, found[0].start + 1, found[-1].start):
        if at - 1 in taken or not (name := tokens[at - 1]).word.istitle() or name.mark == Form.FIX:
            continue
        number, end = plain_number(tokens, at)
        part = next((clause.part for clause in clauses if at - 1 in clause.places), None)
        free = taken.isdisjoint(range(at, end)) or airline_before(tokens, at, airlines)
        # In information, "Boeing 737" is only mentioned, but "Cessna 67 alpha bravo" is not a type.
        lettered = sum(token.is_letter for token in tokens[at : end + 2]) > 1
        if number and free and (part == Part.INSTRUCTION or (part == Part.INFORMATION and lettered)):
            return at - 1
    return None
