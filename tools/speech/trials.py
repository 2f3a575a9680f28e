"""A request's reply when it is spoken, beside its reply when it is given as text."""

from typing import NamedTuple

from agent.request import parse_request, reply_to
from agent.voice.requests import SpokenReply, reply_to_sound
from agent.voice.verdicts import verdict
from bridge.aviation.replies import Reply
from tools.speech.clips import spoken


class Trial(NamedTuple):
    text: str
    meant: Reply
    got: SpokenReply

    @property
    def verdict(self):
        return verdict(self.meant, self.got)


def understood(requests, listener):
    """Those that the pilot accepts as text. The others would measure the listener, and not the recogniser."""
    return (each for each in requests if reply_to(parse_request(each), listener).kind in ("readback", "answer"))


def trials(requests, voices, transcriber):
    listener = transcriber.listener
    for fields, sound in spoken(understood(requests, listener), voices):
        request = parse_request(fields)
        yield Trial(request.text, reply_to(request, listener), reply_to_sound(sound, request, transcriber))
