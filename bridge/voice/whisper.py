"""Any Whisper model, run a token at a time so that a search can steer it."""

import hashlib
import json
import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from bridge.errors import PilotseatError
from bridge.files.output import write_over
from bridge.files.places import cache_folder
from bridge.voice.models import on_gpu, open_session, weights_in, whisper_folder
from bridge.voice.settings import Device
from bridge.voice.sound import Sound
from bridge.voice.spectrum import HOP, log_mel

Floats = NDArray[np.float32]
GRAPHS = ("encoder", "decoder")
GRAPHS_VERSION = 3  # a change to graphs.py needs a new one
PLACES = 1500  # the encoder's 30 seconds, of two frames each
AFTER, LAST = 50, 15


class Whisper:
    def __init__(self, name: str, device: Device = "auto") -> None:
        folder, gpu = whisper_folder(name), on_gpu(device)
        try:
            config = _config(folder)
            self._bands: int = config["num_mel_bins"]
            self.most_tokens: int = config["max_target_positions"]
            self.vocabulary_size: int = config["vocab_size"]
            self.multilingual: bool = config["is_multilingual"]
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            files = _graph_files(folder, quantised=not gpu)
        except (ValueError, KeyError, TypeError, SafetensorError) as error:
            raise PilotseatError(f"{name} is not a Whisper model, or it is damaged: {error!r}") from None
        self._encoder, self._decoder = (open_session(file, gpu, keep_memory=True) for file in files)

    def special(self, *names: str) -> int:
        """The token, under the first of these names that the model has."""
        known = (self.tokenizer.token_to_id(f"<|{name}|>") for name in names)
        return int(next(token for token in known if token is not None))

    def listen(self, sound: Sound, hop: int = HOP) -> "Decoding":
        """Of the silence that fills the 30 seconds, only the first and the last places are worked on. With a shorter
        `hop` from frame to frame, the speech seems slower.
        """
        place = 2 * hop
        places = np.union1d(np.arange(min(len(sound) // place + AFTER, PLACES)), np.arange(PLACES - LAST, PLACES))
        mel = log_mel(sound, self._bands, 2 * len(places), hop)
        return Decoding(self, self._encoder.run(None, {"mel": mel[None], "places": places}), place)

    def decode(self, inputs: dict[str, NDArray[np.generic]]) -> list[Floats]:
        return list(self._decoder.run(None, inputs))


Trail = tuple[int, ...]
"""Where a hypothesis's tokens are, among all that a `Decoding` has read."""


class Next(NamedTuple):
    """What follows a hypothesis."""

    trail: Trail
    logits: Floats
    sample: int  # where in the sound Whisper looks for the next token


class Decoding:
    """One sound, and the tokens that have been tried on it."""

    def __init__(self, whisper: Whisper, sound: Sequence[Floats], place: int) -> None:
        """`place` is how many samples each place of the `sound` stands for."""
        self._whisper, self._place, self._read = whisper, place, 0
        self._sound = {f"sound{number}": part for number, part in enumerate(sound)}
        self._past = [part[:, :0] if number % 2 else part[:, :, :0] for number, part in enumerate(sound)]

    def begin(self, tokens: Sequence[int]) -> Next:
        """A hypothesis that follows nothing."""
        trail = tuple(range(self._read, self._read + len(tokens)))
        return self._run(tokens, [trail[: end + 1] for end in range(len(trail))], [len(tokens) - 1])[0]

    def extend(self, trails: Sequence[Trail], tokens: Sequence[int]) -> list[Next]:
        """Each hypothesis with one more token."""
        return self._run(tokens, [(*trail, self._read + row) for row, trail in enumerate(trails)], range(len(tokens)))

    def _run(self, tokens: Sequence[int], trails: Sequence[Trail], wanted: Sequence[int]) -> list[Next]:
        self._read += len(tokens)
        mask = np.full((len(tokens), self._read), -np.inf, np.float32)
        for row, trail in enumerate(trails):
            mask[row, trail] = 0
        numbers = {"tokens": tokens, "places": [len(trail) - 1 for trail in trails], "wanted": wanted}
        inputs = {name: np.array(values, np.int64) for name, values in numbers.items()}
        past = {f"past{number}": part for number, part in enumerate(self._past)}
        logits, looking, *self._past = self._whisper.decode({**inputs, "mask": mask, **self._sound, **past})
        middles = (looking.cumsum(axis=1) < 0.5).sum(axis=1) * self._place
        return [Next(trails[row], logits[at], int(middles[at])) for at, row in enumerate(wanted)]


def _config(folder: Path) -> dict[str, Any]:
    generation, model = (json.loads((folder / f"{kind}config.json").read_bytes()) for kind in ("generation_", ""))
    return {**generation, **model}


def _graph_files(folder: Path, quantised: bool) -> list[Path]:
    """Built on first use, in a process of their own, which gives back the memory that it takes."""
    stamps = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in weights_in(folder)]
    key = hashlib.sha256(repr((GRAPHS_VERSION, quantised, stamps)).encode()).hexdigest()[:16]
    files = [cache_folder("whisper") / f"{key}-{graph}.onnx" for graph in GRAPHS]
    if not all(file.exists() for file in files):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as builder:
            builder.submit(_build, folder, files, quantised).result()
    return files


def _build(folder: Path, files: Sequence[Path], quantised: bool) -> None:
    from bridge.voice import graphs

    config = _config(folder)
    with ExitStack() as stack:
        shards = [stack.enter_context(safe_open(file, "numpy")) for file in weights_in(folder)]
        places = {name.removeprefix("model."): (shard, name) for shard in shards for name in shard.keys()}  # noqa: SIM118

        def weights(name: str) -> Floats:
            shard, saved_as = places[name]
            return np.asarray(shard.get_tensor(saved_as), np.float32)

        for file, build in zip(files, (graphs.encoder, graphs.decoder), strict=True):
            write_over(file, build(weights, config, quantised))
