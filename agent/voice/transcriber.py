"""A transmission's words. Where the pilot would make no sense of them, the sound is listened to again, more slowly."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import tee

from agent.alternatives import hear
from agent.readback.heard import Heard, Transmission
from agent.readback.listener import Listener
from agent.voice.hints import hints_of
from bridge.aviation.chart import Chart, Language
from bridge.messages.recognition import MAX_ALTERNATIVES, Recognition
from bridge.traffic import Aircraft
from bridge.voice.recogniser import Recognised, Recogniser
from bridge.voice.sound import Sound

SURE_OF_A_FIX = 0.55  # in a later reading. Where Whisper is lost it copies a name from its prompt, which makes sense


@dataclass(frozen=True)
class Transcriber:
    recogniser: Recogniser
    listener: Listener

    def transcribe(
        self, sound: Sound, traffic: Sequence[Aircraft] | None, chart: Chart | None, language: Language | None
    ) -> Recognised:
        """The first reading that makes sense, or failing that the first of all."""
        hinting = partial(hints_of, self.listener.airlines, traffic or (), chart)
        said = partial(Transmission, traffic=traffic, source="steered", chart=chart)
        hearings, all_hearings = tee(self.recogniser.hearings(sound, hinting, language))
        tried = readings(hearings)
        if (first := next(tried, None)) is None:
            return Recognised()
        if _makes_sense(self._heard(said(first.text), first)):
            return first
        # An item that was garbled must be found, and not just lost.
        alone = self.listener.hear([said(first.text)])[0]
        garbled = set(alone.doubts) - {"all"}
        if _makes_sense(alone):  # only a rival put it in doubt, so one more hearing is too few to settle that
            others = list(all_hearings)
            tried = (_beside(others, each.text, each) for each in tried)
        for reading in tried:
            heard = self._heard(said(reading.text), reading)
            mends = garbled <= {command.action for command in heard.commands}
            copied = reading.confidence < SURE_OF_A_FIX and any(each.traits.value == "fix" for each in heard.commands)
            if _makes_sense(heard) and mends and not copied:
                return reading
        return first

    def _heard(self, said: Transmission, reading: Recognised) -> Heard:
        return hear(self.listener, [(said, Recognition.model_validate(reading.instruction()))])[0]


def _makes_sense(heard: Heard) -> bool:
    return all(len(to.addressees) == 1 and not (to.doubts or to.unknown_fixes) for to in (heard, *heard.others))


def readings(hearings: Iterable[Recognised]) -> Iterator[Recognised]:
    """Each hearing, and then their rivals. Those heard before a reading are among its alternatives, so that the pilot
    asks again for whatever they would have flown otherwise.
    """
    earlier: list[Recognised] = []
    for hearing in hearings:
        yield _beside(earlier, hearing.text, hearing)
        earlier.append(hearing)
    for hearing in earlier:
        yield from (_beside(earlier, text, hearing) for text in hearing.alternatives if text not in hearing.faint)


def _beside(others: Sequence[Recognised], text: str, hearing: Recognised) -> Recognised:
    texts = dict.fromkeys([text, *(each.text for each in others), *hearing.alternatives])
    return replace(hearing, text=text, alternatives=[*texts][1 : 1 + MAX_ALTERNATIVES])
