"""The models that are used unless others are named, and the limits on speech."""

import os
from typing import Literal

RECOGNISER = "openai/whisper-base"
VOICES = ("en_US-norman-medium", "en_US-ljspeech-medium", "en_US-bryce-medium", "zh_CN-huayan-medium")
ENDPOINT = "tcp://127.0.0.1:5557"
LISTENING = "Listening at"  # what the process prints once it is ready
THREADS = int(os.environ.get("OMP_NUM_THREADS") or min(os.cpu_count() or 1, 4))

RATE = 16_000  # samples a second, of all sound inside and all that is sent out
MAX_SECONDS = 30  # of a transmission, which is all that Whisper can hear at once
MAX_SOUND_BYTES = 32 * 2**20
MAX_SPOKEN = 1000  # characters to be said

Device = Literal["auto", "cpu", "cuda"]
