"""Finds Whisper models and Piper voices, in a folder or on the Hugging Face hub, and opens them in ONNX Runtime."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import onnxruntime
from huggingface_hub import hf_hub_download, snapshot_download

from bridge.errors import PilotseatError
from bridge.files.text import printable
from bridge.voice.settings import THREADS, VOICES, Device

VOICE_REPOSITORY = "rhasspy/piper-voices"
WHISPER_FILES = ["config.json", "generation_config.json", "tokenizer.json"]
WHISPER_WEIGHTS = ["model.safetensors", "model-*.safetensors"]
_GPU = "CUDAExecutionProvider"


def whisper_folder(name: str) -> Path:
    """`name` is a folder or a name on the hub."""

    def whole(folder: Path) -> Path:
        missing = [file for file in WHISPER_FILES if not (folder / file).is_file()]
        if missing := missing + WHISPER_WEIGHTS[:1] * (not weights_in(folder)):
            raise FileNotFoundError(f"it has no {', '.join(missing)}")
        return folder

    def fetch(offline: bool) -> Path:
        wanted = WHISPER_FILES + WHISPER_WEIGHTS
        return whole(Path(snapshot_download(name, allow_patterns=wanted, local_files_only=offline)))

    if not Path(name).is_dir():
        return _from_hub(f"the recogniser {name} is not a folder", fetch)
    try:
        return whole(Path(name))
    except FileNotFoundError as error:
        raise PilotseatError(f"{name} is not a Whisper model as transformers saves one: {error}") from None


def weights_in(folder: Path) -> list[Path]:
    return sorted(file for pattern in WHISPER_WEIGHTS for file in folder.glob(pattern))


def voice_file(name: str) -> Path:
    """`name` is an .onnx file with its .onnx.json beside it, or a name such as en_US-john-medium."""
    if Path(name).is_file():
        return Path(name)
    if not (parts := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", name)):
        raise PilotseatError(f"the voice {name} is neither a file nor a Piper name such as en_US-john-medium")
    locale, language, speaker, quality = parts.groups()

    def fetch(offline: bool) -> Path:
        file = f"{language}/{locale}/{speaker}/{quality}/{name}.onnx"
        hf_hub_download(VOICE_REPOSITORY, f"{file}.json", local_files_only=offline)
        return Path(hf_hub_download(VOICE_REPOSITORY, file, local_files_only=offline))

    return _from_hub(f"the voice {name} is not a file", fetch)


def usable_voices(names: Sequence[str] | None, tell: Callable[[str], None]) -> list[Path]:
    """Those that are named must all be there. Of the usual ones, `tell` hears of each that is not."""
    files = []
    for name in names or VOICES:
        try:
            files.append(voice_file(name))
        except PilotseatError as error:
            if names:
                raise
            tell(printable(f"warning: going on without one of the usual voices: {error}"))
    return files


def _from_hub(what: str, fetch: Callable[[bool], Path]) -> Path:
    """What has been downloaded once is used without asking the hub again."""
    try:
        try:
            return fetch(True)
        except FileNotFoundError:
            return fetch(False)
    except (OSError, ValueError) as error:
        cause = re.split(r"\.\s|\n", str(error.__cause__ or error).strip())[0]
        raise PilotseatError(f"{what}, and the hub did not give it: {cause}") from None


def on_gpu(device: Device) -> bool:
    there = _GPU in onnxruntime.get_available_providers()
    if device == "cuda" and not there:
        raise PilotseatError("voice on a GPU needs onnxruntime-gpu in the place of onnxruntime")
    return there and device != "cpu"


def open_session(file: Path, gpu: bool = False, keep_memory: bool = False) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.enable_cpu_mem_arena = keep_memory  # that of its longest sound, which is too much for each voice
    options.add_session_config_entry("session.force_spinning_stop", "1")  # the next session needs the cores
    options.enable_mem_pattern = False  # it keeps a plan for each length of input, and lengths seldom come twice
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(file, options, [*[_GPU] * gpu, "CPUExecutionProvider"])
    except Exception as error:  # its errors have no other base
        raise PilotseatError(f"{file} is not a model that can be run: {str(error).splitlines()[0]}") from None
