"""Hears transmissions: has the network divide each into clauses and generate the readback, and checks it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import structlog

from agent.phraseology.callsigns import Airlines
from agent.phraseology.tokens import language_of
from agent.phraseology.words import Language
from agent.readback.check import TaggedWords, checked
from agent.readback.decoding import Generated, verify
from agent.readback.first_format import CentrePhrases
from agent.readback.fixes import mark_fixes
from agent.readback.flights import Flights, mark_flights
from agent.readback.folder import ModelFolder
from agent.readback.gpu import TRIAL, Device, NoGpuError, open_gpu
from agent.readback.heads import Heads, Tags
from agent.readback.heard import Heard, Transmission
from agent.readback.layout import MAX_SOURCE, MAX_TARGET
from agent.readback.passed_over import with_every_callsign
from agent.readback.runtime import OnnxRuntime, Read, Runtime
from agent.readback.source import Utterance, source_of
from agent.readback.understanding import Understanding
from agent.readback.vocabulary import END
from bridge.errors import PilotseatError

log = structlog.get_logger()

# Where the heads differ this often, the pilot would ask again anyway, and others are waiting.
_MOST_PASSES = 8


class Decoded(NamedTuple):
    tags: Tags
    draft: list[int]
    generated: Generated


class Listener:
    def __init__(self, model: str | Path | None = None, device: Device = "auto", airlines: Path | None = None) -> None:
        named = ModelFolder(model)
        self._centre = CentrePhrases(named) if named.description.format == 1 else None
        self.folder = ModelFolder() if self._centre else named
        self.airlines = Airlines(airlines)
        self._cpu = OnnxRuntime(self.folder)
        self.runtime: Runtime = self._cpu
        self.warnings: list[str] = []  # why a GPU that is there is not in use
        self.heads = Heads(self.folder.vocabulary)
        self._cores = ThreadPoolExecutor(OnnxRuntime.threads)  # ONNX Runtime lets go of the interpreter's lock
        self._digest = named.digest()
        # Fills the caches before anyone waits for a reply.
        self.hear([Transmission("东方5424，上到8100，直飞浯屿")])
        self.hear([Transmission("Speedbird 12 desend flight level 120")])
        if device != "cpu":
            self._try_the_gpu(needed=device == "cuda")

    @property
    def identity(self) -> dict[str, str]:
        return {"model": self._digest, "device": self.runtime.device, "precision": self.runtime.precision}

    def move_to(self, runtime: Runtime) -> None:
        """Raises, and stays where it is, unless that hears what the CPU does, in small batches and in large."""
        transmissions = [Transmission(text) for text in TRIAL]
        utterances = [self.prepare(transmission) for transmission in transmissions]

        def commands(on: Runtime, size: int) -> list[object]:
            heard = map(self._heard, transmissions, utterances, self._in_batches(on, size, utterances))
            return [(each.addressees, each.commands) for each in heard]

        expected = commands(self._cpu, self._cpu.batch)
        for size in (1, 5, runtime.batch):
            for text, ours, theirs in zip(TRIAL, expected, commands(runtime, size), strict=True):
                if ours != theirs:
                    raise PilotseatError(f'it heard "{text}" otherwise than the CPU')
        self.runtime = runtime

    def _try_the_gpu(self, *, needed: bool) -> None:
        try:
            self.move_to(open_gpu(self.folder))
        except Exception as error:  # a broken torch or driver can raise anything
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            if needed:
                raise PilotseatError(f"cannot use the GPU: {cause}; use the device auto or cpu") from None
            if not isinstance(error, NoGpuError):
                log.warning("cannot use the GPU; using the CPU", cause=cause)
                self.warnings.append(f"cannot use the GPU: {cause}; using the CPU, as --device cpu does")

    def hear(self, transmissions: Sequence[Transmission]) -> list[Heard]:
        utterances = [self.prepare(transmission) for transmission in transmissions]
        return list(map(self._heard, transmissions, utterances, self.decode(utterances)))

    def prepare(self, transmission: Transmission) -> Utterance:
        """Of a transmission that is too long, enough is kept to find its addressee, who asks for it again."""
        tokens = self.folder.vocabulary.read(transmission.tokens[: MAX_SOURCE - 1])
        flights, last = Flights(transmission.traffic or (), self.airlines), transmission.last_addressed
        tokens, named = mark_flights(tokens, flights)
        likely = [*filter(None, map(flights.get, named[:2]))] or ([last] if last else [])
        tokens = mark_fixes(tokens, [*map(transmission.with_chart, likely)])
        return Utterance(tokens, transmission.source, transmission.asked_for)

    def decode(self, instructions: Sequence[Utterance]) -> list[Decoded]:
        try:
            return self._in_batches(self.runtime, self.runtime.batch, instructions)
        except RuntimeError as error:
            if self.runtime is self._cpu:
                raise
            log.error("the GPU failed; going on on the CPU", error=str(error))
            self.runtime = self._cpu
            return self.decode(instructions)

    def _in_batches(self, runtime: Runtime, size: int, instructions: Sequence[Utterance]) -> list[Decoded]:
        """Those of like length go together, so that little is padding."""
        if len(instructions) == 1:
            return self._decode(runtime, instructions)
        order = sorted(range(len(instructions)), key=lambda at: -len(instructions[at].tokens))
        batches = [[instructions[at] for at in order[first : first + size]] for first in range(0, len(order), size)]
        each = self._cores.map if runtime.threads > 1 else map
        decoded = [entry for batch in each(partial(self._decode, runtime), batches) for entry in batch]
        return [decoded[at] for at in sorted(range(len(order)), key=order.__getitem__)]

    def tags_of(self, transmission: Transmission) -> Tags:
        """From the network's first pass alone, where no readback is wanted."""
        _, (tags,) = self._read(self.runtime, [self.prepare(transmission)])
        return tags

    def _read(self, runtime: Runtime, instructions: Sequence[Utterance]) -> tuple[Read, list[Tags]]:
        read = runtime.read([source_of(utterance, self.folder.vocabulary) for utterance in instructions])
        tags = [  # without the start token
            self.heads.tagged(tokens, read.roles[row, 1 : len(tokens) + 1], read.phrases[row, 1 : len(tokens) + 1])
            for row, (tokens, _, _) in enumerate(instructions)
        ]
        return read, tags

    def _decode(self, runtime: Runtime, instructions: Sequence[Utterance]) -> list[Decoded]:
        read, tags = self._read(runtime, instructions)
        drafts = [self.heads.draft(each) for each in tags]
        return list(map(Decoded, tags, drafts, verify(runtime, read, drafts, _MOST_PASSES)))

    def _heard(self, transmission: Transmission, utterance: Utterance, decoded: Decoded) -> Heard:
        tokens, language, (tags, draft, readback) = utterance.tokens, _language(transmission, utterance), decoded
        items = None
        if readback.ids[-1] == END and len(tokens) < MAX_SOURCE - 1:
            generated = self.heads.generated(readback.ids, readback.following)
            foretold = [*draft[: MAX_TARGET - 1], END]
            drafted = generated if readback.ids == foretold else self.heads.generated(foretold, readback.drafted)
            items = checked(generated, tags.proposals, drafted, TaggedWords(tokens, tags.in_value))
            if self._centre:
                tags, items = self._centre.heard_in(tokens, tags, items)
            tags = with_every_callsign(tags, items, tokens, self.airlines)
        return Understanding(transmission, language, tokens, tags, items, self.airlines, self.folder.vocabulary).heard()


def _language(transmission: Transmission, utterance: Utterance) -> Language:
    """Text with no words, such as 7500, is in the language of the dialogue."""
    if language_of(transmission.text) == "zh":
        return "zh"
    for token in utterance.tokens:
        if token.word.isalpha() and len(token.word) > 1 and not token.word.isupper():
            return "en"
    return transmission.language or "en"
