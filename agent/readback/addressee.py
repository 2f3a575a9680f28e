"""Decides who a transmission is for, and which part of it is theirs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent.phraseology.callsigns import Airlines
from agent.phraseology.tokens import Token
from agent.phraseology.words import Language
from agent.readback.calls import (
    CallsignSpan,
    airline_calls,
    from_first_meant,
    is_corrected,
    registration_call,
    run_together,
)
from agent.readback.matching import Matcher
from bridge.traffic import Aircraft

_BROADCAST = re.compile(r"^.{0,12}(全体|各机组|所有(飞机|航空器|机组)|各(机|位)注意|all(stations|aircraft))")
_MENTION = re.compile("(behind|follow|following|after|to|is|the|of|traffic|for|from|[跟随在让等着和与面的个是])$")
_IMPERATIVE = re.compile(
    "climb|descend|turn|fly|maintain|contact|reduce|increase|speed|heading|cleared|squawk|proceed|direct|hold|line|taxi"
    "|runway|go|你|上[到升]|下[到降]|[上下][0-9]|[左右]转|保持|联系|[减增]速|速度|航向|直飞|可以|应答机|跑道"
)


class Found(NamedTuple):
    calls: Sequence[CallsignSpan] = ()  # several fit equally well
    for_others: bool = False  # it names an aircraft that is not here, or is a broadcast
    left_out: Sequence[range] = ()  # tokens after the callsign: a repeat of it, or another aircraft's instructions


def find_addressee(
    tokens: Sequence[Token], traffic: Sequence[Aircraft] | None, language: Language, airlines: Airlines
) -> Found:
    if _BROADCAST.search(run_together(tokens[:16])):
        return Found(for_others=True)
    named = from_first_meant(list(airline_calls(tokens, airlines, loosely=traffic is None)), tokens)
    if traffic is None:
        calls = [call] if (call := registration_call(tokens) or next(iter(named), None)) else []
    else:
        calls = _plainly_called(named, tokens, traffic) or Matcher(tokens, airlines, language == "zh").best(traffic)
    if not calls:
        return Found(for_others=bool(named))
    # A callsign that opens the transmission is its addressee, also when one of ours is mentioned later.
    if named and named[0].start <= 3 and calls[0].start > named[0].end and not is_corrected(named[0], tokens):
        return Found(for_others=True)
    return Found(calls, left_out=_left_out(calls[0], named, tokens))


def _plainly_called(
    named: Sequence[CallsignSpan], tokens: Sequence[Token], traffic: Sequence[Aircraft]
) -> list[CallsignSpan]:
    """The usual case, which needs no search: the transmission opens with a callsign just as the list has it."""
    for call in named[:1]:
        if (
            call.start == 0
            and not any(token.exact for token in tokens[call.end :][:1])
            and not is_corrected(call, tokens)
        ):
            wanted = call.aircraft.callsign
            return [call._replace(aircraft=aircraft) for aircraft in traffic if aircraft.callsign == wanted][:1]
    return []


def _left_out(ours: CallsignSpan, named: Sequence[CallsignSpan], tokens: Sequence[Token]) -> list[range]:
    left_out = []
    for call in (call for call in named if call.start >= ours.end):
        before, after = run_together(tokens[ours.end : call.start]), run_together(tokens[call.end :][:3])
        if call.aircraft.callsign == ours.aircraft.callsign:
            left_out.append(range(call.start, call.end))
        elif before.endswith("break") or (before and _IMPERATIVE.match(after) and not _MENTION.search(before)):
            return [*left_out, range(call.start, len(tokens))]
    return left_out
