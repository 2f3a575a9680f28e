"""An instruction with its right readback, as a centre writes them down."""

from typing import NamedTuple

from agent.phraseology.callsigns import Airlines
from agent.phraseology.grammar import Item, assemble
from agent.phraseology.reader import items_in
from agent.phraseology.tokens import Token, language_of, tokenize
from agent.phraseology.words import Language
from agent.readback.addressee import find_addressee
from agent.readback.layout import MAX_SOURCE
from agent.readback.source import with_placeholder
from bridge.aviation.commands import Command
from bridge.errors import PilotseatError


class Pair(NamedTuple):
    line: int
    instruction: str
    readback: str
    language: Language
    callsign: str | None
    tokens: list[Token]  # the instruction's, with a placeholder for its callsign
    items: list[Item]  # the readback's

    @property
    def commands(self) -> list[Command]:
        return assemble(self.items, self.language).commands


class BadRowError(PilotseatError):
    pass


def parse_pair(line: int, instruction: str, readback: str, airlines: Airlines) -> Pair:
    language, tokens, said = language_of(instruction), tokenize(instruction), tokenize(readback)
    if language_of(readback) != language:
        raise BadRowError("the readback is not in the instruction's language")
    if len(tokens) >= MAX_SOURCE:
        raise BadRowError(f"the instruction is over {MAX_SOURCE - 1} words and digits")
    callsign = None
    for call in find_addressee(tokens, None, language, airlines).calls:
        callsign, tokens = call.aircraft.callsign, with_placeholder(tokens, call.start, call.end)
        own = find_addressee(said, [call.aircraft], language, airlines).calls
        if not own or not own[0].sure:
            raise BadRowError(f"the readback does not name {callsign}")
        said = [token for token in said[: own[0].start] + said[own[0].end :] if token.key != "heavy"]
    items = items_in(said, language)
    for item in items:
        if item.phrase.key == "remark" and any(token.is_digit and token.word.isascii() for token in item.tokens):
            words = " ".join(token.word for token in item.tokens if not token.is_digit)
            hint = "" if callsign else ", or an airline that is not in the table (see --airlines)"
            raise BadRowError(f"the number after '{words}' is an impossible value or not in standard phraseology{hint}")
    return Pair(line, instruction, readback, language, callsign, tokens, items)
