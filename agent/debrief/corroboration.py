"""Whether the controller's own words bear out what the network heard. Nobody is marked on the network's word alone."""

import re

from agent.phraseology.phrases import say
from agent.phraseology.tokens import normalise, tokenize
from agent.readback.heard import Heard
from bridge.aviation.commands import Command

_OPPOSITES = {
    "left": r"\bright\b|右[转偏]",
    "right": r"\bleft\b|左[转偏]",
    "climb": r"descen|\bdown\b|\blower\b|下[降到至]",
    "descend": r"climb|\bup\b|\bhigher\b|上[升到至]",
}
_OWN_WORD = {"left": "left|左", "right": "right|右", "climb": "climb|上", "descend": "descen|下"}
_COMMON = frozenset({"cleared", "runway", "可以", "跑道"})


def _digits(text: str) -> str:
    """Without zeros, which 7500, "seven thousand five hundred" and 拐五 do not share."""
    return "".join(token.key for token in tokenize(text) if token.is_digit and token.key != "0")


def _stems(text: str) -> set[str]:
    pairs = re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)
    return {*re.findall(r"[a-z]{4,}", text), *pairs} - _COMMON


def _is_named(command: Command, wording: str, said: str) -> bool:
    """Something in the words points to this kind of instruction, and nothing points the other way."""
    direction, traits = command.direction or "", command.traits
    if direction in _OPPOSITES and re.search(_OPPOSITES[direction], said) and not re.search(_OWN_WORD[direction], said):
        return False
    if traits.value == "fix":
        return any(name and name.lower() in said for name in (str(command.value), command.name))
    cues = [*(traits.keywords or ()), *_stems(wording.lower())]
    cues += [_OPPOSITES[other] for other in ("climb", "descend")] if command.action == "level" else []
    return any(re.search(cue, said) for cue in cues)


def borne_out(text: str, heard: Heard) -> bool:
    """Each instruction is named in the text with its digits, and only the callsign's digits are left over."""
    said, left = normalise(text).lower(), _digits(text)
    if heard.doubts or heard.others or len(heard.addressees) > 1:
        return False
    for command in (each for each in heard.commands if each.traits.role != "dialogue"):
        wording = say(command, heard.language).text
        digits = _digits(wording)
        if digits not in left or not _is_named(command, wording, said):
            return False
        left = "".join(left.rsplit(digits, 1)) if digits else left
    callsign = "".join(_digits(addressee.words.text) for addressee in heard.addressees)
    return left in callsign or (callsign in left and bool(re.search(r"wind|风", said)))
