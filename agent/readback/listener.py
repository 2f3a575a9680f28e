"""Hears transmissions: has the network divide each into clauses and generate the readback, and checks it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import structlog

from agent.phraseology.callsigns import Airlines
from agent.phraseology.tokens import language_of, tokenize
from agent.phraseology.words import Language
from agent.readback.check import TaggedWords, checked
from agent.readback.decoding import Generated, verify
from agent.readback.first_format import CentrePhrases
from agent.readback.fixes import mark_fixes
from agent.readback.folder import ModelFolder
from agent.readback.heads import Heads, Tags
from agent.readback.heard import Heard, Transmission
from agent.readback.layout import MAX_SOURCE, lay_out
from agent.readback.matching import mark_flights
from agent.readback.runtime import Device, OnnxRuntime, Runtime, open_runtime
from agent.readback.source import Utterance, source_of
from agent.readback.understanding import Understanding
from agent.readback.vocabulary import END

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
        self.runtime: Runtime = open_runtime(self.folder, device)
        self.heads = Heads(self.folder.vocabulary)
        self._cores = ThreadPoolExecutor(OnnxRuntime.threads)  # ONNX Runtime lets go of the interpreter's lock
        self._digest = named.digest()
        # Fills the caches, and on a GPU captures the commonest graphs, before anyone waits for a reply.
        self.hear([Transmission("东方5424，上到8100，直飞浯屿")])
        self.hear([Transmission("Speedbird 12 desend flight level 120")])

    @property
    def identity(self) -> dict[str, str]:
        return {"model": self._digest, "device": self.runtime.device, "precision": self.runtime.precision}

    def hear(self, transmissions: Sequence[Transmission]) -> list[Heard]:
        utterances = [self.prepare(transmission) for transmission in transmissions]
        return list(map(self._heard, transmissions, utterances, self.decode(utterances)))

    def prepare(self, transmission: Transmission) -> Utterance:
        """Of a transmission that is too long, enough is kept to find its addressee, who asks for it again."""
        tokens = self.folder.vocabulary.read(tokenize(transmission.text)[: MAX_SOURCE - 1])
        traffic, last = transmission.traffic or (), transmission.last_addressed
        flights = {self.airlines.callsign(each.callsign, each.telephony).flight: each for each in traffic}
        tokens, named = mark_flights(tokens, flights)
        likely = [flights[flight] for flight in named[:2]] or ([last] if last else [])
        return Utterance(
            mark_fixes(tokens, [*map(transmission.with_chart, likely)]), transmission.source, transmission.asked_for
        )

    def decode(self, instructions: Sequence[Utterance]) -> list[Decoded]:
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

    def _decode(self, instructions: Sequence[Utterance]) -> list[Decoded]:
        sources = [source_of(utterance, self.folder.vocabulary) for utterance in instructions]
        lengths = [len(source.ids) for source in sources]
        read = self.runtime.run(*lay_out(sources))
        tags = [  # without the start token
            self.heads.tagged(utterance.tokens, read.roles[row, 1:length], read.phrases[row, 1:length])
            for row, (utterance, length) in enumerate(zip(instructions, lengths, strict=True))
        ]
        drafts = [self.heads.draft(each) for each in tags]
        return list(map(Decoded, tags, drafts, verify(self.runtime, read, lengths, drafts, _MOST_PASSES)))

    def _heard(self, transmission: Transmission, utterance: Utterance, decoded: Decoded) -> Heard:
        tokens, language, (tags, draft, readback) = utterance.tokens, _language(transmission, utterance), decoded
        items = None
        if readback.ids[-1] == END and len(tokens) < MAX_SOURCE - 1:
            generated = self.heads.generated(readback.ids, readback.following)
            drafted = self.heads.generated([*draft, END], readback.drafted)
            items = checked(generated, tags.proposals, drafted, TaggedWords(tokens, tags.in_value))
            if self._centre:
                tags, items = self._centre.heard_in(tokens, tags, items)
        return Understanding(transmission, language, tokens, tags, items, self.airlines).heard()


def _language(transmission: Transmission, utterance: Utterance) -> Language:
    """Text with no words, such as 7500, is in the language of the dialogue."""
    words = (token.word for token in utterance.tokens)
    english = any(word.isalpha() and len(word) > 1 and not word.isupper() for word in words)
    return "zh" if language_of(transmission.text) == "zh" else "en" if english else transmission.language or "en"
