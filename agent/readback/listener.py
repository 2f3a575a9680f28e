"""Hears transmissions: finds the addressee, has the network generate the readback, and checks it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import structlog

from agent.phraseology.callsigns import Airlines
from agent.phraseology.tokens import Form, Token, language_of, tokenize
from agent.phraseology.words import Language
from agent.readback.addressee import Found, find_addressee
from agent.readback.check import TaggedWords, checked
from agent.readback.context import Context
from agent.readback.decoding import Generated, verify
from agent.readback.fixes import mark_fixes
from agent.readback.folder import ModelFolder
from agent.readback.heads import Heads, Tags
from agent.readback.heard import Addressee, Heard, Transmission
from agent.readback.layout import MAX_SOURCE, lay_out
from agent.readback.runtime import Device, OnnxRuntime, Runtime, open_runtime
from agent.readback.source import source_of, with_placeholder
from agent.readback.vocabulary import CALLSIGN, END, UNKNOWN
from bridge.aviation.actions import ACTIONS
from bridge.traffic import Aircraft

log = structlog.get_logger()

# Where the heads differ this often, the pilot would ask again anyway, and others are waiting.
_MOST_PASSES = 8
# What a bare value follows, when it answers the pilot's request to say an item again.
_LEAD_INS = {
    "level": ("maintain", "保持"),
    "heading": ("heading", "航向"),
    "speed": ("speed", "速度"),
    "vertical_rate": ("rate", "升降率"),
    "contact": ("contact", "联系"),
    "squawk": ("squawk", "应答机"),
    "qnh": ("QNH", "修正海压"),
    "direct": ("direct", "直飞"),
    "hold": ("hold at", "加入等待"),
}


class Prepared(NamedTuple):
    language: Language
    found: Found
    aircraft: Aircraft | None  # whose fixes and runways apply
    tokens: list[Token]  # as the network reads them


class Decoded(NamedTuple):
    tags: Tags
    draft: list[int]
    generated: Generated


class Listener:
    def __init__(self, model: str | Path | None = None, device: Device = "auto", airlines: Path | None = None) -> None:
        self.folder = ModelFolder(model)
        self.airlines = Airlines(airlines)
        self.runtime: Runtime = open_runtime(self.folder, device)
        self.heads = Heads(self.folder.vocabulary)
        self._cores = ThreadPoolExecutor(OnnxRuntime.threads)  # ONNX Runtime lets go of the interpreter's lock
        self._digest = self.folder.digest()
        # Fills the caches, and on a GPU captures the commonest graphs, before anyone waits for a reply.
        self.hear([Transmission("东方5424，上到8100，直飞浯屿")])
        self.hear([Transmission("Speedbird 12 desend flight level 120")])

    @property
    def identity(self) -> dict[str, str]:
        return {"model": self._digest, "device": self.runtime.device, "precision": self.runtime.precision}

    def hear(self, transmissions: Sequence[Transmission]) -> list[Heard]:
        prepared = [self.prepare(transmission) for transmission in transmissions]
        ours = [
            at for at, entry in enumerate(prepared) if not entry.found.for_others and len(entry.tokens) < MAX_SOURCE
        ]
        decoded = dict(zip(ours, self.decode([prepared[at].tokens for at in ours]), strict=True))
        return [self._heard(entry, decoded.get(at)) for at, entry in enumerate(prepared)]

    def prepare(self, transmission: Transmission) -> Prepared:
        language, said = language_of(transmission.text), tokenize(transmission.text)
        # Enough to find the addressee of a transmission that is too long, who then asks for it again.
        tokens = self.folder.vocabulary.read(said[: MAX_SOURCE + 16])
        found = find_addressee(tokens, transmission.traffic, language, self.airlines)
        asked, last = transmission.asked_for, transmission.last_addressed
        if asked and found.calls and not found.calls[0].named and found.calls[0].end == len(tokens):
            found = Found()  # a bare number is the answer, even if it is also someone's flight number
        aircraft = found.calls[0].aircraft if found.calls else last
        first = 0
        if found.calls:
            tokens = [token for at, token in enumerate(tokens) if not any(at in span for span in found.left_out)]
            tokens, first = with_placeholder(tokens, found.calls[0].start, found.calls[0].end), found.calls[0].start + 1
        if language == "en" and not any(
            token.word.isalpha() and len(token.word) > 1 and not token.word.isupper() for token in tokens
        ):
            language = transmission.language or language
        if (
            asked in _LEAD_INS
            and aircraft
            and last
            and aircraft.callsign == last.callsign
            and _is_bare(tokens[first:], asked)
        ):
            tokens[first:first] = map(self.folder.vocabulary.known, tokenize(_LEAD_INS[asked][language == "zh"]))
        return Prepared(language, found, aircraft, mark_fixes(tokens, aircraft, language))

    def decode(self, instructions: Sequence[Sequence[Token]]) -> list[Decoded]:
        size = self.runtime.batch
        batches = [instructions[at : at + size] for at in range(0, len(instructions), size)]
        each = self._cores.map if len(batches) > 1 and self.runtime.threads > 1 else map
        try:
            return [entry for decoded in each(self._decode, batches) for entry in decoded]
        except RuntimeError as error:
            if self.runtime.device == "cpu":
                raise
            log.error("the GPU failed; going on on the CPU", error=str(error))
            self.runtime = OnnxRuntime(self.folder)
            return self.decode(instructions)

    def _decode(self, instructions: Sequence[Sequence[Token]]) -> list[Decoded]:
        sources = [source_of(tokens, self.folder.vocabulary) for tokens in instructions]
        lengths = [len(source.ids) for source in sources]
        read = self.runtime.run(*lay_out(sources))
        tags = [  # without the start token
            self.heads.tagged(tokens, read.roles[row, 1:length], read.phrases[row, 1:length])
            for row, (tokens, length) in enumerate(zip(instructions, lengths, strict=True))
        ]
        drafts = [self.heads.draft(each.proposals) for each in tags]
        return list(map(Decoded, tags, drafts, verify(self.runtime, read, lengths, drafts, _MOST_PASSES)))

    def _heard(self, prepared: Prepared, decoded: Decoded | None) -> Heard:
        language, found, aircraft, tokens = prepared
        after = "".join(token.key for call in found.calls[:1] for token in tokens[call.start + 1 : call.start + 3])
        heavy = after.startswith(("heavy", "重型"))
        addressees = tuple(
            Addressee(call.aircraft, self.airlines.words(call.aircraft, language, heavy)) for call in found.calls
        )
        if found.for_others:
            return Heard(language, for_others=True)
        if decoded is None or decoded.generated.ids[-1] != END or not all(call.sure for call in found.calls):
            return Heard(language, addressees, doubts=("all",))
        (tagged, in_value), draft, readback = decoded
        generated = self.heads.generated(readback.ids, readback.following)
        drafted = self.heads.generated([*draft, END], readback.drafted)
        items = checked(generated, tagged, drafted, TaggedWords(tokens, language, in_value))
        if not items and _makes_no_sense(tokens):
            return Heard(language, addressees, doubts=("all",))
        context = Context(aircraft or Aircraft(callsign="?"), tokens, items, language)
        commands, doubts = context.reading()
        asked = tuple(action for action in doubts if action == "all" or ACTIONS[action].read_back)
        return Heard(language, addressees, False, tuple(commands), asked, tuple(context.unknown_fixes))


def _makes_no_sense(tokens: Sequence[Token]) -> bool:
    """A number with nothing to say what it is, or mostly unknown words."""
    said = [token for token in tokens if token.key not in (",", CALLSIGN)]
    return 2 * sum(token.exact or token.key == UNKNOWN or token.form == Form.MISHEARD for token in said) > len(said) + 1


def _is_bare(tokens: Sequence[Token], asked: str) -> bool:
    words = [token for token in tokens if token.key not in (",", "flight")]
    if asked in ("direct", "hold"):
        return 0 < len(words) <= 5 and all(token.exact or token.key.startswith("<") or token.form for token in words)
    return any(token.is_digit for token in words) and all(
        token.symbol or token.key in ("knots", "节") for token in words
    )
