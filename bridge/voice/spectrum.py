"""What is measured in a sound before it is recognised: where the speech is, and Whisper's features."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bridge.voice.settings import RATE
from bridge.voice.sound import Sound

WINDOW, HOP = 400, 160
QUIETEST = 3e-4  # 70 dB below full scale
ABOVE_NOISE = 2.0  # in amplitude
DROWNED = 2.5  # where even its louder parts are less above the noise, whole words are not found to be voice
LEAST_VOICED_S = 0.15
MARGIN_S = 0.25
PITCH_HZ = (70, 400)


class Speech(NamedTuple):
    sound: Sound  # without the silence around it, and at a usual loudness
    voiced: NDArray[np.bool_]  # for each `HOP` of it
    drowned: bool = False

    def voiced_s(self, after: int = 0) -> float:
        """From that sample on."""
        return int(np.count_nonzero(self.voiced[after // HOP :])) * HOP / RATE


def speech_in(sound: Sound) -> Speech | None:
    """None if nothing in the sound has a voice's pitch."""
    size = 640
    if len(sound) < size:
        return None
    frames = sliding_window_view(sound, size)[::HOP]
    power = np.abs(np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * np.hanning(size), 2 * size)) ** 2
    power[:, : 2 * size * 120 // RATE] = 0  # hum and rumble
    likeness = np.fft.irfft(power)[:, : RATE // PITCH_HZ[0]]  # of each frame to itself a little later
    level = np.sqrt(np.maximum(likeness[:, 0], 0) / size)
    noise = np.percentile(level, 5)
    loud = level > max(ABOVE_NOISE * noise, level.max() / 100, QUIETEST)
    pitched = likeness[:, RATE // PITCH_HZ[1] :].max(axis=1) > 0.45 * likeness[:, 0]
    if np.count_nonzero(voiced := loud & pitched) * HOP < LEAST_VOICED_S * RATE:
        return None
    first, last = np.flatnonzero(loud)[[0, -1]] * HOP
    start = max(first - int(MARGIN_S * RATE), 0)
    speech = sound[start : last + size + int(MARGIN_S * RATE)]
    levelled = np.asarray((speech - speech.mean()) * (0.08 / speech.std()), np.float32)
    drowned = np.percentile(level[first // HOP : last // HOP + 1], 90) < DROWNED * noise
    return Speech(levelled, voiced[start // HOP :], bool(drowned))


def log_mel(sound: Sound, bands: int, frames: int, hop: int = HOP) -> NDArray[np.float32]:
    """[band, frame], of the sound followed by silence."""
    padded = np.pad(np.pad(sound, (0, frames * hop - len(sound))), WINDOW // 2, "reflect")
    power = np.abs(np.fft.rfft(sliding_window_view(padded, WINDOW)[::hop][:frames] * np.hanning(WINDOW + 1)[:-1])) ** 2
    decades = np.log10(np.maximum(_filters(bands) @ power.T.astype(np.float32), 1e-10))
    return np.asarray((np.maximum(decades, decades.max() - 8) + 4) / 4, np.float32)


@cache
def _filters(bands: int) -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    return np.array(
        [np.interp(hertz, three, (0, 2 / (three[2] - three[0]), 0)) for three in sliding_window_view(edges, 3)],
        np.float32,
    )
