"""Words that the network does not know, where they may be part of a clearance. That is then asked for again."""

import re
from collections.abc import Container, Sequence
from itertools import takewhile

from agent.phraseology.grammar import Item
from agent.phraseology.reader import items_in
from agent.phraseology.tokens import ALPHABET, FILLERS, Token
from agent.phraseology.words import Language
from agent.readback.check import Placed
from agent.readback.clauses import Clause
from agent.readback.layout import Part

_BETWEEN_TAXIWAYS = FILLERS | {",", "and", "then"}
# What sounds like one of these is that word, and no taxiway.
_AROUND_A_ROUTE = frozenset({"taxi", "taxiway", "via", "to", "hold", "holding", "short", "cross", "runway", "stand"})
_ALONG_A_ROUTE = re.compile("towards?|[io]nto|until|first|straight|slowly|caution|(north|south|east|west)(bound)?")


def _is_garbled(token: Token, known: Container[str]) -> bool:
    """A Chinese character that is not known may be part of any word."""
    return token.key not in known and token.word.isascii()


def spoilt_clearances(remark: Sequence[Token], known: Container[str], language: Language) -> list[Item]:
    """As doubts, those of a remark that has a number to fly, and only garbled words beside its standard phrases.

    Repeated, "descend flight level 80 bislak" would pass for the readback of a descent that is not flown.
    """
    rest = [token for token in remark if not _is_garbled(token, known)]
    if len(rest) == len(remark):
        return []
    items = items_in([token for token in rest if token.key not in FILLERS], language)
    # A fix's name is unknown too, and without it the next word passes for one.
    if any(phrase.is_echo or (phrase.slot and phrase.slot.is_fix) for phrase, _, _ in items):
        return []
    if not any(map(_is_a_number_to_fly, items)):
        return []
    return [Item(item.phrase, doubtful=True) for item in items if item.phrase.traits]


def _is_a_number_to_fly(item: Item) -> bool:
    traits = item.phrase.traits
    return bool(item.tokens) and not item.phrase.takes_name and traits is not None and traits.flown == "yes"


def lost_a_taxiway(
    clauses: Sequence[Clause], placed: Sequence[Placed], tokens: Sequence[Token], known: Container[str]
) -> bool:
    """Whether a word that gives no item is a spelled letter, or may be one and stands where a route would."""
    route = {token for _, item in placed if item.phrase.key == "taxi" for token in item.tokens}
    # An unknown word after "via" passes for the fix that an approach starts at.
    used = {token for _, item in placed if item.phrase.key != "approach_via" for token in item.tokens}
    cues = {at for at, item in placed if not (item.tokens or item.doubtful)}
    unexplained = {at for each in clauses if _may_hide_a_word(each) for at in each.places} - cues
    words = [(at, token) for at, token in enumerate(tokens) if token.key not in _BETWEEN_TAXIWAYS]
    for (_, before), (at, token), (_, after) in zip(words, words[1:], [*words[2:], words[-1]], strict=False):
        beside = before in route or after in route or before.key in ("taxi", "via")
        spelled = token.is_letter and len(token.word) > 1
        if at in unexplained and token not in used and (spelled or (beside and _may_be_a_taxiway(token, known))):
            return True
    return False


def _may_hide_a_word(clause: Clause) -> bool:
    return clause.part in (Part.INSTRUCTION, Part.DEBRIS) or (clause.part == Part.REMARK and len(clause.places) == 1)


def _may_be_a_taxiway(token: Token, known: Container[str]) -> bool:
    like_a_letter = token.sound in ALPHABET and token.word.isascii()
    routine = token.sound in _AROUND_A_ROUTE or _ALONG_A_ROUTE.fullmatch(token.key)
    return like_a_letter or (_is_garbled(token, known) and not routine)


def lost_a_number(
    clauses: Sequence[Clause], placed: Sequence[Placed], tokens: Sequence[Token], known: Container[str]
) -> bool:
    """Whether three digits that are in no item follow a garbled word, such as "QNH", and nothing is yet asked for."""
    if any(item.doubtful or item.phrase.key == "not_for_you" for _, item in placed):  # that names another flight
        return False
    values = " ".join("".join(token.symbol or " " for token in item.tokens) for _, item in placed)
    used = {token for _, item in placed for token in item.tokens}
    words = [tokens[at] for clause in clauses if _may_hide_a_word(clause) for at in clause.places]
    for at, word in enumerate(words):
        if _is_garbled(word, known) and not word.is_digit and word.symbol != "FL":
            digits = takewhile(lambda token: token.is_digit and token not in used, words[at + 1 :])
            if len(number := "".join(token.key for token in digits)) >= 3 and number not in values:
                return True
    return False
