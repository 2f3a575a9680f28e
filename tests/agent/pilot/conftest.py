import pytest

from agent.phraseology.callsigns import Airlines
from agent.phraseology.phrases import read
from agent.phraseology.tokens import language_of
from agent.pilot import Pilot, Settings
from agent.readback.heard import Addressee, Heard
from bridge.messages import validate
from bridge.traffic import Aircraft

AIRLINES = Airlines()


class Radio:
    """A pilot spoken to in standard phrases, with no network in between."""

    def __init__(self, *traffic, **settings):
        self.pilot = Pilot(Settings(**settings), AIRLINES)
        self.traffic = {fields["callsign"]: fields for fields in traffic}
        self.time = 0
        if traffic:
            self.wait(0)

    def wait(self, seconds, callsign=None, **changes):
        self.time += seconds
        if callsign:
            self.traffic[callsign] = self.traffic.get(callsign, {"callsign": callsign}) | changes
        return self.pilot.see(self.time, [Aircraft(**fields) for fields in self.traffic.values()])

    def calls_in(self, seconds):
        return [call for _ in range(seconds) for call in self.wait(1).calls]

    def say(self, callsigns, text, on=None, language=None, **heard):
        language = language or language_of(text)
        aircraft = [Aircraft(**self.traffic.get(name, {"callsign": name})) for name in (callsigns or "").split()]
        addressees = tuple(Addressee(each, AIRLINES.words(each, language)) for each in aircraft)
        self.last = self.pilot.answer(Heard(language, addressees, **({"commands": tuple(read(text))} | heard)), on)
        return self.last.reply

    def control(self, fields):
        return self.pilot.control(validate("control", fields))

    def flown(self, *args, **options):
        return [(command.action, command.value) for command in self.say(*args, **options).commands]

    def notes(self, event):
        return [note for note in self.last.notes if note["event"] == event]


@pytest.fixture(scope="session")
def radio():
    return Radio
