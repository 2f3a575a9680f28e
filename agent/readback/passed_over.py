"""A second callsign that the network passed over. The first aircraft would otherwise fly what follows it."""

from collections.abc import Iterator, Sequence

from agent.phraseology.callsigns import Airlines
from agent.phraseology.grammar import Item
from agent.phraseology.tokens import Token
from agent.readback.clauses import Clause
from agent.readback.heads import Tags, taken_by
from agent.readback.layout import Part
from agent.readback.spoken_callsigns import airline_before, plain_number


def with_every_callsign(
    tags: Tags, items: Sequence[tuple[float, Item]], tokens: Sequence[Token], airlines: Airlines
) -> Tags:
    """An airline's very name and a flight number that are in no value, and have an instruction after them."""
    standing = {start for start, item in items if not item.doubtful}
    taken = taken_by(found for found in tags.proposals if found.start in standing)
    called = next((clause.places.stop for clause in tags.clauses if clause.part == Part.CALLSIGN), len(tokens))
    last = max(taken, default=0)
    clauses = []
    for clause in tags.clauses:
        between = called <= clause.places.start < last and clause.part not in (Part.CALLSIGN, Part.WITHDRAWN)
        spans = _callsigns_in(clause.places, taken, tokens, airlines) if between else ()
        # Among other words of a remark or of information, it is only mentioned.
        span = next((each for each in spans if each == clause.places or clause.part == Part.INSTRUCTION), None)
        clauses += _divided(clause, span) if span and span.stop <= last else [clause]
    return tags._replace(clauses=clauses)


def _callsigns_in(places: range, taken: set[int], tokens: Sequence[Token], airlines: Airlines) -> Iterator[range]:
    for at in places[1:]:
        if at not in taken and tokens[at].is_digit and (name := airline_before(tokens, at, airlines)):
            span = range(name[0], plain_number(tokens, at)[1])
            if places.start <= span.start and at < span.stop <= places.stop and taken.isdisjoint(span):
                yield span


def _divided(clause: Clause, span: range) -> list[Clause]:
    before, after = range(clause.places.start, span.start), range(span.stop, clause.places.stop)
    parts = (clause._replace(places=before), Clause(Part.CALLSIGN, span, None), clause._replace(places=after))
    return [part for part in parts if part.places]
