"""Sound as one channel of samples from -1 to 1 at `RATE`, to and from files and bytes."""

import io
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from bridge.errors import PilotseatError
from bridge.voice.settings import MAX_SECONDS, MAX_SOUND_BYTES, RATE

Sound = NDArray[np.float32]
RATES = range(8000, 192_001)
MAX_CHANNELS = 8


def read_sound(path: Path) -> Sound:
    try:
        if not path.is_file():
            raise PilotseatError("there is no such file")
        with path.open("rb") as file:
            return from_file(file.read(MAX_SOUND_BYTES + 1))
    except (OSError, PilotseatError) as error:
        raise PilotseatError(f"{path}: {getattr(error, 'strerror', error)}") from None


def from_file(content: bytes) -> Sound:
    """WAV, FLAC, Ogg, MP3 or whatever else libsndfile reads."""
    if len(content) > MAX_SOUND_BYTES:
        raise PilotseatError(f"a sound has at most {MAX_SOUND_BYTES} bytes")
    try:
        with soundfile.SoundFile(io.BytesIO(content)) as file:
            _check_rate(file.samplerate)
            if file.channels > MAX_CHANNELS:
                raise PilotseatError(f"a sound has at most {MAX_CHANNELS} channels, not {file.channels}")
            channels = file.read(MAX_SECONDS * file.samplerate + 1, "float32", always_2d=True)
            rate = file.samplerate
    except soundfile.SoundFileError:
        raise PilotseatError("this is not a WAV, FLAC, Ogg or MP3 sound, or it is damaged") from None
    if not np.isfinite(channels).all():
        raise PilotseatError("the sound is damaged: some of its samples are not numbers")
    # The loudest channel. Their mean is silence where a headset is wired in opposite phase.
    return _transmission(channels[:, np.abs(channels).sum(axis=0).argmax()], rate)


def from_pcm(content: bytes, rate: int) -> Sound:
    """Bare samples: one channel, 16 bits, the low byte first."""
    _check_rate(rate)
    if len(content) % 2:
        raise PilotseatError("16-bit samples cannot fill an odd number of bytes")
    return _transmission((np.frombuffer(content, "<i2") / 2**15).astype(np.float32), rate)


def to_pcm(sound: Sound) -> bytes:
    return (np.clip(sound, -1, 1) * (2**15 - 1)).astype("<i2").tobytes()


def to_wav(sound: Sound) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, np.clip(sound, -1, 1), RATE, "PCM_16", format="WAV")
    return file.getvalue()


def resampled(samples: Sound, rate: float) -> Sound:
    return np.asarray(soxr.resample(samples, rate, RATE), np.float32)


def _check_rate(rate: int) -> None:
    if rate not in RATES:
        raise PilotseatError(f"a sound has {RATES[0]} to {RATES[-1]} samples a second, not {rate}")


def _transmission(samples: Sound, rate: int) -> Sound:
    if len(samples) > MAX_SECONDS * rate:
        raise PilotseatError(f"a transmission lasts at most {MAX_SECONDS} seconds")
    return resampled(np.ascontiguousarray(samples), rate)
