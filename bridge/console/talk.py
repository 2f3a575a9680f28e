"""Speech between the pages and the voice process, and the sounds that a recording has kept."""

import asyncio
import json
from base64 import b64encode
from contextlib import suppress

from fastapi import FastAPI, WebSocket, WebSocketDisconnect
from fastapi.responses import FileResponse, JSONResponse, Response

from bridge.console import views
from bridge.console.recordings import Recordings
from bridge.errors import PilotseatError
from bridge.messages import Fields, RefusedError
from bridge.recording.audio import playable_audio
from bridge.voice.client import VoiceClient
from bridge.voice.settings import MAX_SECONDS

TOPICS = ("about", "hear", "speak", "prompts", "check")  # an instruction goes by the page's own link to the daemon
MAX_BYTES = 2 * 192_000 * MAX_SECONDS
MAX_PAGES = 64
MAX_UNANSWERED = 8
IDLE_POLL_S, ANSWER_POLL_S = 0.5, 0.005


class VoiceLink:
    """A page sends its samples as they come, then the request that they belong to. It never blocks."""

    def __init__(self, client: VoiceClient, seat: str | None = None) -> None:
        """A page with a `seat` is heard in that exercise alone."""
        self._client, self._seat = client, seat
        self._sound = bytearray()
        self.unanswered: list[object] = []

    def take_sound(self, samples: bytes) -> None:
        if len(self._sound) <= MAX_BYTES:  # past which it is refused whole
            self._sound += samples

    def take(self, text: str) -> list[Fields]:
        """Gives the refusal, if there is one."""
        id = None
        try:
            fields = json.loads(text)
            id, topic = fields.get("id"), fields.pop("topic")
            if topic == "key":
                self._sound.clear()
            else:
                self._send(topic, fields)
        except RefusedError as error:
            return [_refusal(id, error.code, str(error))]
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
            return [
                {"topic": "error", "id": id, "message": f"the page's message cannot be read: {error}", "last": True}
            ]
        return []

    def _send(self, topic: str, fields: Fields) -> None:
        if topic not in TOPICS:
            raise RefusedError("unknown_topic", f"a page may not send {topic!r}")
        if self._seat:
            fields["exercise"] = self._seat
        sound = b""
        if topic in ("hear", "check"):
            sound, self._sound = bytes(self._sound), bytearray()
        if len(self.unanswered) >= MAX_UNANSWERED:
            raise RefusedError("queue_full", f"{MAX_UNANSWERED} requests are already waiting for the voice process")
        self._client.send(topic, sound, **fields)
        self.unanswered.append(fields.get("id"))

    def news(self) -> list[Fields]:
        news = []
        while answer := self._client.receive():
            if answer.fields.get("last") and answer.fields["id"] in self.unanswered:
                self.unanswered.remove(answer.fields["id"])
            news.append({**answer.fields, "topic": answer.topic, "sound": b64encode(answer.sound).decode()})
        if self.unanswered and not self._client.connected():
            news += [_refusal(id, "no_voice", "the voice process has ended") for id in self.unanswered]
            self.unanswered.clear()
        return news


def _refusal(id: object, code: str, message: str) -> Fields:
    return {"topic": "error", "id": id, "code": code, "message": message, "last": True}


async def _attend(page: WebSocket, link: VoiceLink) -> None:
    listening = asyncio.ensure_future(page.receive())
    try:
        while True:
            await asyncio.wait([listening], timeout=ANSWER_POLL_S if link.unanswered else IDLE_POLL_S)
            news = link.news()
            if listening.done():
                if (message := listening.result())["type"] == "websocket.disconnect":
                    return
                if samples := message.get("bytes"):
                    link.take_sound(samples)
                else:
                    news += link.take(message.get("text") or "")
                listening = asyncio.ensure_future(page.receive())
            if news:
                await page.send_text(views.as_json(news))
    finally:
        listening.cancel()


def add_voice(app: FastAPI, endpoint: str | None, recordings: Recordings) -> None:
    """`endpoint` is the voice process's. With none, the pages are told that there is no voice."""
    open_pages: set[int] = set()
    if endpoint:
        VoiceClient(endpoint).close()  # a bad endpoint is refused now, not when a page opens

    @app.websocket("/voice")
    async def voice(page: WebSocket) -> None:
        await page.accept()
        if endpoint is None or len(open_pages) >= MAX_PAGES:
            await page.close()
            return
        open_pages.add(id(page))
        try:
            with suppress(WebSocketDisconnect), VoiceClient(endpoint) as client:
                await _attend(page, VoiceLink(client, page.state.seat))
        finally:
            open_pages.remove(id(page))

    @app.get("/api/sounds")
    def sounds(recording: str) -> Response:
        return JSONResponse(sorted(playable_audio(recordings.path(recording))))

    @app.get("/api/sound")
    def sound(recording: str, id: str) -> Response:
        if not (file := playable_audio(recordings.path(recording)).get(id)):
            raise PilotseatError("the sound of that instruction was not kept")
        return FileResponse(file, media_type="audio/wav")
