"""Voice: how well and how fast it hears, what it makes of noise, and whether the pilots can be understood.

python -m tools.bench_voice [PART ...] [--clips N]    the parts are hearing, slips, noise, pilots, speed and process
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from functools import cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
import psutil

from agent.launch.children import start_child
from agent.launch.spawn import spawn
from agent.readback.listener import Listener
from agent.request import parse_request, reply_to
from agent.voice.requests import load_transcriber, reply_to_sound
from agent.voice.verdicts import values_of, verdict
from bridge.files.places import cache_folder
from bridge.voice.client import VoiceClient
from bridge.voice.models import usable_voices, whisper_folder
from bridge.voice.settings import RATE, RECOGNISER, THREADS
from bridge.voice.sound import to_pcm
from bridge.voice.spectrum import log_mel
from bridge.voice.synthesiser import Synthesiser, Voice
from bridge.wire.sockets import unbound_endpoints
from tools.speech.clips import UNSEEN_VOICES, spoken
from tools.speech.other_sounds import noises, other_talk
from tools.speech.transmissions import SLIPS, misspoken, routine, varied
from tools.speech.trials import trials, understood

SEED = 2027  # tuning uses others

listener = cache(lambda: Listener(device="cpu"))
transcriber = cache(lambda: load_transcriber(RECOGNISER, "auto", listener()))


def _shares(verdicts):
    counts = Counter(verdicts)
    shares = (f"{counts[each] / counts.total():.1%} {each}" for each in ("right", "asked", "dropped", "wrong"))
    return f"{counts.total()} clips: {', '.join(shares)}"


def hearing(clips):
    for kind in (routine, varied):
        tried = islice(trials(kind(SEED), UNSEEN_VOICES, transcriber()), clips)
        print(f"{kind.__name__} transmissions, {_shares(trial.verdict for trial in tried)}")


def slips(clips):
    """A trainee's slip must be questioned or go unanswered, as it is when typed, and never be put right and flown."""
    for slip in SLIPS:
        flown = []
        for fields, sound in islice(spoken(misspoken(SEED, slip), UNSEEN_VOICES), clips // 5):
            request = parse_request({**fields, "source": "typed"})
            flown.append(
                verdict(reply_to(request, listener()), reply_to_sound(sound, request, transcriber())) == "wrong"
            )
        print(f"{slip.__name__.replace('_', ' ')}: {sum(flown)} of {len(flown)} flown or accepted")


def noise(clips):
    talk = list(islice(other_talk(SEED, UNSEEN_VOICES), 3 * clips // 10))
    sounds = chain(talk, islice(noises(SEED), clips - len(talk)))
    replies = [
        reply_to_sound(sound, parse_request(request), transcriber())
        for (_, sound), request in zip(sounds, routine(SEED), strict=False)
    ]
    flown, answered = (sum(bool(getattr(each, field)) for each in replies) for field in ("commands", "text"))
    written = sum(bool(each.heard) for each in replies[len(talk) :])
    print(
        f"{clips} clips, {len(talk)} of them other talk: {flown} flown, {answered} answered; words in {written} noises"
    )


def pilots(clips):
    synthesiser, verdicts = Synthesiser([Voice(str(file)) for file in usable_voices(None, print)]), []
    for request in map(parse_request, islice(understood(routine(SEED + 1), listener()), clips)):
        reply = reply_to(request, listener())
        if values_of(meant := reply_to(request.model_copy(update={"text": reply.spoken}), listener())):
            sound = np.concatenate([*synthesiser.speak(reply.spoken, reply.callsign)])
            verdicts.append(verdict(meant, reply_to_sound(sound, request, transcriber())))
    print(f"the pilots' own readbacks, {_shares(verdicts)}")


def _plain_whisper():
    """As it comes, in CTranslate2's int8: the whole 30 s, no prompt, no beam, and told the language."""
    import ctranslate2

    if not (folder := cache_folder("peers") / "whisper-base").exists():
        ctranslate2.converters.TransformersConverter(RECOGNISER).convert(str(folder), quantization="int8")
    model = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=THREADS)
    opening = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
    return lambda sound: model.generate(
        ctranslate2.StorageView.from_array(np.ascontiguousarray(log_mel(sound, 80, 3000)[None])), [opening], beam_size=1
    )


def _timed(work, *arguments):
    started = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - started[0], time.process_time() - started[1]


def speed(clips):
    plain, ours, times = _plain_whisper(), transcriber(), []
    for request, sound in islice(spoken(routine(SEED), UNSEEN_VOICES), clips // 5):
        traffic = parse_request(request).traffic
        times.append([*_timed(plain, sound), *_timed(ours.transcribe, sound, traffic, None, None)])
    medians = np.median(times, axis=0)
    for name, (theirs_s, ours_s) in (("wall", medians[::2]), ("processor", medians[1::2])):
        print(f"median {name} time: plain {theirs_s:.2f} s, ours {ours_s:.2f} s, {theirs_s / ours_s:.1f}x")
    print(f"the slowest of ours took {max(each[2] for each in times):.2f} s")


def process(clips):
    """Through the real processes and sockets. A page adds the 0.1 s that it listens on after the key comes up."""
    whisper_folder(RECOGNISER)
    (inbound, outbound, listen), waits_s, work_s, most_bytes = unbound_endpoints(3), [], [], 0
    sounds = list(islice(spoken(understood(routine(SEED), listener()), UNSEEN_VOICES), clips // 5))
    with (
        tempfile.TemporaryDirectory() as folder,
        spawn(Path(folder, "bench.db"), inbound, outbound) as daemon,
        start_child("voice", ["voice", "--in", inbound, "--out", outbound, "--listen", listen]) as child,
        daemon.client() as simulator,
        VoiceClient(listen) as voice,
    ):
        while not voice.connected(1):
            child.check()
        watched = psutil.Process(child.process.pid)
        for number, (request, sound) in enumerate(sounds):
            simulator.traffic(number, request["traffic"])
            time.sleep(1)
            started, worked, first = time.perf_counter(), sum(watched.cpu_times()[:2]), True
            for answer in voice.ask("transmit", to_pcm(sound), rate=RATE):
                most_bytes = max(most_bytes, watched.memory_info().rss)
                if answer.sound and first:
                    waits_s.append(time.perf_counter() - started)
                    work_s.append(sum(watched.cpu_times()[:2]) - worked)
                    first = False
    wait_s, work = statistics.median(waits_s), statistics.median(work_s)
    print(f"to the first sound: median {wait_s:.2f} s, in which the voice process worked {work:.2f} s")
    print(f"the voice process holds at most {most_bytes / 2**20:.0f} MB between its answers")


PARTS = {part.__name__: part for part in (hearing, slips, noise, pilots, speed, process)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--clips", type=int, default=200, help="the timed parts take a fifth as many")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part called {', '.join(sorted(unknown))}")
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.clips)


if __name__ == "__main__":
    main()
