"""One open page's end of the wire. A trainee's is never subscribed to the instructor's topic."""

import asyncio
import json
import math
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from fastapi import WebSocket

from bridge.client import Client
from bridge.console import views
from bridge.console.access import Role
from bridge.console.timeline import timeline_of
from bridge.errors import PilotseatError
from bridge.messages import (
    DEFAULT_EXERCISE,
    Call,
    Error,
    Fields,
    Heartbeat,
    Message,
    Note,
    Reset,
    Scene,
    Status,
    Traffic,
)
from bridge.messages.base import Speaker
from bridge.traffic import Aircraft
from bridge.wire.sockets import DEFAULT_IN, DEFAULT_OUT, is_local

PAST_CALLS = 200  # how much of the radio log and of the notes a page is given as it opens
MAX_UNANSWERED = 20
IDLE_POLL_S = 0.04
ANSWER_POLL_S = 0.002
FIRST_HEARTBEAT_S = 0.5
MESSAGES_A_TURN = 200
RECOGNISED = ("id", "source", "alternatives", "confidence")  # of a spoken instruction; its sound is kept under the id


class Naming(Protocol):
    """What the console needs of the phraseology."""

    def written(self, aircraft: Aircraft) -> dict[str, str]:
        """Its callsign in each language."""

    def instruction(self, line: str, callsign: str, traffic: Sequence[Aircraft]) -> str | None:
        """What of a typed line is to follow this callsign. None if that could leave it for another aircraft."""


@dataclass(frozen=True)
class DaemonAddress:
    """Where the daemon is: its `--in` and `--out`, and this client's keys."""

    inbound: str = DEFAULT_IN
    outbound: str = DEFAULT_OUT
    keys: Path | None = None
    voice: str | None = None  # where its voice process listens

    def client(self, exercise: str = DEFAULT_EXERCISE, **options: Any) -> Client:
        return Client(self.inbound, self.outbound, exercise, keys=self.keys, **options)

    def heartbeat(self) -> Heartbeat | None:
        """Blocks briefly. None if the daemon is not there."""
        with self.client() as client, suppress(PilotseatError):
            return client.wait_ready(FIRST_HEARTBEAT_S)
        return None

    def recording(self, heartbeat: Heartbeat | None) -> Path | None:
        """The file that the daemon is writing, if it is on this machine."""
        if heartbeat and heartbeat.recording_path and is_local(self.outbound):
            return Path(heartbeat.recording_path)
        return None


class PageLink:
    """Turns the wire into a page's messages and back. It never blocks."""

    def __init__(
        self,
        daemon: DaemonAddress,
        role: Role,
        exercise: str,
        naming: Naming,
        first: Heartbeat | None,
        shown_seq: int = 0,
        *,
        alone: bool = False,
    ) -> None:
        """The page already has the log up to `shown_seq`. One that is `alone` is told of no other exercise."""
        self._past_seq = first.seq.get(exercise, 0) if first else 0
        topics = ["echo.traffic", "echo.reset", "status", "scene", *(["instructor"] if role == "instructor" else [])]
        from_seq = max(self._past_seq - PAST_CALLS, min(shown_seq, self._past_seq)) + 1
        self.client = daemon.client(exercise, topics=topics, from_seq=from_seq if first else None)
        self._role, self._naming, self._alone = role, naming, alone
        self._link: Fields = {}
        self._attached_run: str | None = None
        self._aircraft: list[Aircraft] = []
        self._named: dict[str, str | None] = {}
        self._controls: deque[str] = deque(maxlen=MAX_UNANSWERED)
        self.unanswered: dict[str, Any] = {}  # the wire's id of each instruction, to the page's
        self._given_up: deque[tuple[str, Any]] = deque(maxlen=MAX_UNANSWERED)  # the same; a reply may yet come

    def take(self, text: str, speaker: Speaker | None = None) -> list[Fields]:
        """Pass on what the page sent. Gives the refusal, or the console's own answer, if there is one."""
        page_id = None
        try:
            fields = json.loads(text)
            page_id = fields.pop("id", None)
            if (topic := fields.pop("topic", None)) == "readdress":
                line, callsign = str(fields.get("line", "")), str(fields.get("callsign"))
                rest = self._naming.instruction(line, callsign, self._aircraft)
                return [{"topic": "readdress", "line": line, "callsign": callsign, "instruction": rest}]
            self._send(topic, page_id, fields, speaker)
        except PilotseatError as error:
            return [{"topic": "error", "id": page_id, "message": str(error)}]
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            return [{"topic": "error", "id": page_id, "message": f"the page's message cannot be read: {error}"}]
        return []

    def news(self) -> Iterator[Fields]:
        """What has come since the last time. Of several pictures, only the newest."""
        traffic = None
        for _ in range(MESSAGES_A_TURN):
            if (message := self.client.receive(0)) is None:
                break
            if isinstance(message, Traffic | Reset):
                traffic = message
            if not isinstance(message, Traffic):
                yield from self._translate(message)
        if isinstance(traffic, Traffic):
            yield from self._names(traffic.aircraft)
            yield views.picture(traffic.time, map(vars, traffic.aircraft))
        yield from self.link_changes()

    def daemon_is_back(self) -> Heartbeat | None:
        """Its heartbeat, once it is ready."""
        self.client.receive(0)
        return self.client.heartbeat if self.client.ready else None

    def recall(self, recording: Path) -> Fields:
        """What was on show before the page opened. This reads the disk, and so belongs on a thread."""
        timeline = timeline_of(recording, self.client.exercise)
        notes: deque[Fields] = deque(maxlen=PAST_CALLS)
        for entry in timeline.outline()["entries"]:
            if entry["topic"] == "reset":
                notes.clear()
            elif entry["topic"] == "instructor" and self._role == "instructor":
                notes.append(entry)
        frame = timeline.frame(math.inf)
        aircraft = [Aircraft(**one) for one in frame["picture"]["aircraft"]]
        self._aircraft = self._aircraft or aircraft
        names = {one.callsign: self._naming.written(one) for one in aircraft}
        shown = {key: frame[key] for key in ("picture", "trails", "scene")}
        return {"topic": "recalled", "notes": list(notes), "names": names, "trainee": timeline.trainee, **shown}

    def _send(self, topic: object, page_id: object, fields: Fields, speaker: Speaker | None) -> None:
        if topic != "instruction" and (topic != "control" or self._role != "instructor"):
            raise PilotseatError(f"the {self._role}'s page may not send {topic!r}")
        if not self.client.ready:
            raise PilotseatError("the daemon is not answering, so this was not sent")
        if topic == "control":
            self._controls.append(f"console-{uuid.uuid4()}")
            self.client.send("control", **{**fields, "exercise": self.client.exercise, "id": self._controls[-1]})
        elif len(self.unanswered) >= MAX_UNANSWERED:
            raise PilotseatError(f"{MAX_UNANSWERED} instructions are already waiting, so this was not sent")
        else:
            spoken = {name: value for name, value in fields.get("recognised", {}).items() if name in RECOGNISED}
            more: Fields = (spoken or {"source": "typed"}) | ({"speaker": speaker} if speaker else {})
            id = self.client.say(fields.get("text", ""), frequency=fields.get("frequency"), **more)
            self.unanswered[id] = page_id

    def _translate(self, message: Message) -> Iterator[Fields]:
        fields = message.model_dump(exclude_unset=isinstance(message, Status))
        if isinstance(message, Call):
            past = self._past_seq >= message.seq
            self._past_seq = self._past_seq if past else 0  # another recording counts from 1 again
            if (shown := views.transmission(fields))["topic"] == "radio":
                late = dict(self._given_up).get(id := fields.get("id", ""))
                yield {**shown, "id": self.unanswered.pop(id, late), "past": past}
            elif self._role == "instructor" and not past:
                yield shown
        elif isinstance(message, Error):
            # Errors that other clients caused are not this page's business, and may quote the instructor.
            if message.id and (message.id in self.unanswered or message.id in self._controls):
                self._given_up.append((message.id, page_id := self.unanswered.pop(message.id, None)))
                yield {"topic": "error", "id": page_id, "message": message.message}
        else:
            topics: dict[type, str] = {Reset: "reset", Scene: "scene", Note: "instructor"}
            yield {**fields, "topic": topics.get(type(message), "status")}

    def _names(self, aircraft: list[Aircraft]) -> Iterator[Fields]:
        new = [one for one in aircraft if self._named.get(one.callsign, "") != one.telephony]
        self._aircraft, self._named = aircraft, {one.callsign: one.telephony for one in aircraft}
        if new:
            yield {"topic": "names", "names": {one.callsign: self._naming.written(one) for one in new}}

    def link_changes(self) -> Iterator[Fields]:
        beat = self.client.heartbeat if self.client.ready else None
        live = beat is not None and self.client.exercise in beat.exercises
        run = beat.run if beat and live else None
        if run not in (None, self._attached_run):
            self.client.send("control", status=True)
        self._attached_run = run
        link = {"topic": "link", "ready": beat is not None}
        if beat:
            exercises = [self.client.exercise] if self._alone else beat.exercises
            link |= {"recording": beat.recording, "exercises": exercises, "warnings": beat.warnings}
        if link != self._link:
            self._link = link
            yield link


def _recorded_log(recording: Path, exercise: str) -> list[Fields]:
    with suppress(PilotseatError, OSError):
        entries = timeline_of(recording, exercise).outline()["entries"]
        said = [entry for entry in entries if entry["topic"] == "radio"][-PAST_CALLS:]
        return [{**entry, "id": None, "past": True} for entry in said]
    return []


async def attend(
    page: WebSocket,
    daemon: DaemonAddress,
    role: Role,
    exercise: str,
    naming: Naming,
    last_heard: deque[Heartbeat],
    speaker: Callable[[], Speaker | None],
) -> None:
    """Serve one page until it closes. `last_heard` is the latest heartbeat that any page has had."""
    first = await asyncio.to_thread(daemon.heartbeat)
    known = first or next(iter(last_heard), None)
    recording = daemon.recording(known)
    # While the daemon is down, the radio log comes from its recording.
    log = await asyncio.to_thread(_recorded_log, recording, exercise) if recording and not first else []
    alone = page.state.seat is not None
    link = PageLink(daemon, role, exercise, naming, first, alone=alone)
    recalling = asyncio.ensure_future(asyncio.to_thread(link.recall, recording)) if recording else None
    listening = asyncio.ensure_future(page.receive())
    try:
        news = list(log)
        while True:
            if first:
                news += link.news()
            elif first := link.daemon_is_back():  # go on as a page that opens now would, but for what it has
                shown = log[-1]["seq"] if log and known and known.recording_id == first.recording_id else 0
                link.client.close(finish=False)
                link = PageLink(daemon, role, exercise, naming, first, shown, alone=alone)
                if not recalling and not shown and (recording := daemon.recording(first)):
                    recalling = asyncio.ensure_future(asyncio.to_thread(link.recall, recording))
            else:
                news += link.link_changes()
            if link.client.ready and link.client.heartbeat:
                last_heard.append(link.client.heartbeat)
            if listening.done():
                if listening.result()["type"] == "websocket.disconnect":
                    return
                news += link.take(listening.result().get("text") or "", speaker())
                listening = asyncio.ensure_future(page.receive())
            if recalling and recalling.done():
                with suppress(PilotseatError, OSError):  # the exercise has not begun, or the file is another user's
                    news.append(recalling.result())
                recalling = None
            if news:
                await page.send_text(views.as_json(news))
            news = []
            await asyncio.wait([listening], timeout=ANSWER_POLL_S if link.unanswered else IDLE_POLL_S)
    finally:
        for task in filter(None, (listening, recalling)):
            task.cancel()
        link.client.close(finish=False)
