"""The voice process: it answers requests a step at a time, so that a long reply holds nobody up."""

import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

import structlog
import zmq

from bridge import messages
from bridge.aviation.chart import Chart, Language
from bridge.client import GIVE_UP_S
from bridge.errors import PilotseatError
from bridge.files.output import write_new
from bridge.messages import Error, Fields, RefusedError
from bridge.recording.audio import audio_file
from bridge.traffic import Aircraft
from bridge.voice.client import local_only
from bridge.voice.following import Connect, Followed, Following
from bridge.voice.messages import (
    About,
    Answer,
    Check,
    Hear,
    Prompts,
    Request,
    Sounded,
    Speak,
    Transmit,
    frames_of,
    read_request,
)
from bridge.voice.recogniser import Recognised
from bridge.voice.settings import MAX_SECONDS, RATE
from bridge.voice.sound import Sound, from_file, from_pcm, to_pcm, to_wav
from bridge.voice.synthesiser import Synthesiser, language_spoken
from bridge.wire.sockets import open_socket

MAX_WAITING = 32
IDLE_MS, AWAITING_MS = 100, 2
STALE_S = 3 * GIVE_UP_S  # speech that has waited so long is no longer what the controller wants

log = structlog.get_logger()
Steps = Iterator[Answer | None]  # None while it waits for the daemon


class Transcriber(Protocol):
    def transcribe(
        self, sound: Sound, traffic: Sequence[Aircraft] | None, chart: Chart | None, language: Language | None
    ) -> Recognised: ...


class Examiner(Protocol):
    def prompts(self, language: Language) -> list[str]: ...

    def check(self, language: Language, number: int, sound: Sound) -> Fields: ...


@dataclass(frozen=True)
class Equipment:
    """The transcriber and the examiner are passed in, as they need the pilot's listener."""

    transcriber: Transcriber
    synthesiser: Synthesiser
    examiner: Examiner
    keep_audio: bool = False


class Service:
    def __init__(self, equipment: Equipment, following: Following) -> None:
        self._has, self._following = equipment, following

    def answer(self, frames: Sequence[bytes], arrived: float) -> Steps:
        """Nothing raises from here: each request ends with an answer that is marked `last`."""
        id = messages.peek(frames[1])[1] if len(frames) > 1 else None
        try:
            request, sound = read_request(frames)
            if isinstance(request, Hear) and time.monotonic() - arrived > STALE_S:
                raise RefusedError("timeout", f"the speech waited over {STALE_S:g} s behind others, and was not heard")
            for step in self._steps(request, sound):
                yield step and step._replace(fields={**step.fields, "id": id})
        except Exception as error:
            if not isinstance(error, PilotseatError):
                log.exception("a request failed")
            yield refusal(id, error)

    def _steps(self, request: Request, sound: bytes) -> Steps:
        has = self._has
        if isinstance(request, About):
            about = {"speaks": has.synthesiser.languages, "max_seconds": MAX_SECONDS, "keeps_audio": has.keep_audio}
            yield Answer("about", {**about, "last": True})
        elif isinstance(request, Prompts):
            yield Answer("prompts", {"prompts": has.examiner.prompts(request.language), "last": True})
        elif isinstance(request, Check):
            result = has.examiner.check(request.language or "en", request.number, _sound_of(request, sound))
            yield Answer("checked", {**result, "last": True})
        elif isinstance(request, Speak):
            pace = request.pace or self._following.exercise(request.exercise).pace
            yield from self._speak(request.spoken, request.callsign, pace)
        elif isinstance(request, Hear):
            followed = self._following.exercise(request.exercise)
            instruction = self._hear(request, _sound_of(request, sound), followed)
            passed_on = isinstance(request, Transmit) and instruction is not None
            yield Answer("heard", {"instruction": instruction, "last": not passed_on})
            if instruction and passed_on:
                yield from self._transmit(instruction, followed)

    def _hear(self, request: Hear, sound: Sound, followed: Followed) -> Fields | None:
        traffic = followed.traffic(request.frequency) or None
        heard = self._has.transcriber.transcribe(sound, traffic, followed.chart, request.language)
        if not heard.text:
            return None
        id = str(uuid.uuid4())
        if self._has.keep_audio and (recording := self._following.recording):
            try:
                write_new({audio_file(recording, id): to_wav(sound)}, private=True)
            except PilotseatError as error:
                log.warning("a transmission's sound was not kept", error=str(error))
        return {"id": id, **heard.instruction(), "frequency": request.frequency}

    def _transmit(self, instruction: Fields, followed: Followed) -> Steps:
        id = followed.client.say(**instruction)
        followed.outcomes[id] = None
        while (outcome := followed.outcomes[id]) is None:
            yield None
        del followed.outcomes[id]
        if isinstance(outcome, Error):
            raise RefusedError(outcome.code, outcome.message)
        aloud = bool(outcome.spoken) and language_spoken(outcome.spoken) in self._has.synthesiser.languages
        yield Answer("reply", {**outcome.model_dump(), "last": not aloud})
        if aloud:
            yield from self._speak(outcome.spoken, outcome.callsign or "", followed.pace)

    def _speak(self, spoken: str, callsign: str, pace: float) -> Steps:
        for clause in self._has.synthesiser.speak(spoken, callsign, pace):
            yield Answer("sound", {"rate": RATE}, to_pcm(clause))
        yield Answer("sound", {"rate": RATE, "last": True})


def _sound_of(request: Sounded, sound: bytes) -> Sound:
    try:
        return from_file(sound) if request.rate is None else from_pcm(sound, request.rate)
    except PilotseatError as error:
        raise RefusedError("bad_sound", str(error)) from None


def refusal(id: str | None, error: Exception) -> Answer:
    code = error.code if isinstance(error, RefusedError) else "internal"
    return Answer("error", {"id": id, "code": code, "message": str(error), "last": True})


def serve(
    equipment: Equipment, endpoint: str, connect: Connect, stop: threading.Event, on_ready: Callable[[], object]
) -> None:
    """Until `stop` is set. `connect` gives a client of the daemon for an exercise."""
    with (
        zmq.Context() as context,
        open_socket(context, zmq.ROUTER, local_only(endpoint), bind=True, read_ahead=MAX_WAITING) as socket,
        closing(Following(connect)) as following,
    ):
        service, jobs, idle = Service(equipment, following), deque[tuple[bytes, Steps]](), 0
        on_ready()
        while not stop.is_set():
            wait_ms = IDLE_MS if not jobs else AWAITING_MS if idle >= len(jobs) else 0
            for _ in range(MAX_WAITING):
                if not socket.poll(wait_ms):
                    break
                (sender, *frames), wait_ms = socket.recv_multipart(), 0
                if len(jobs) < MAX_WAITING:
                    jobs.append((sender, service.answer(frames, time.monotonic())))
                else:
                    full = RefusedError("queue_full", f"{MAX_WAITING} requests are already waiting")
                    socket.send_multipart([sender, *frames_of(*refusal(messages.peek(b"".join(frames[1:2]))[1], full))])
            following.catch_up()
            if jobs:
                sender, steps = job = jobs.popleft()
                answer = next(steps)
                idle = 0 if answer else idle + 1
                if answer:
                    socket.send_multipart([sender, *frames_of(*answer)])
                if not (answer and answer.fields.get("last")):
                    jobs.append(job)
