"""The pilot and BlueSky joined in one process, with no sockets or network: for the scripts that fly many clearances."""

from agent.phraseology.callsigns import Airlines
from agent.phraseology.words import Words
from agent.pilot import Pilot
from agent.readback.heard import Addressee, Heard
from bridge.bluesky.embedded import Embedded
from bridge.flying.exercise import Exercise
from bridge.flying.fleet import Fleet
from bridge.messages import Control
from bridge.traffic import Aircraft


class Sky:
    def __init__(self, chart, flights, settings=None, setup=()):
        self.simulator = Embedded()
        self.simulator.stack(["RESET", *setup])
        self.fleet = Fleet(Exercise(chart=chart, flights=flights))
        self.pilot = Pilot(settings, Airlines())
        self.pilot.control(Control(chart=self.fleet.chart))
        self.refusals, self.states, self.time = [], {}, 0
        self.simulator.carry_out(self.fleet.fly(self.simulator.update()))
        self.fly(1)

    def fly(self, seconds):
        for _ in range(seconds):
            update = self.simulator.step()
            self.simulator.carry_out(self.fleet.fly(update))
            self.refusals += update.refusals
            self.states, self.time = {state.callsign: state for state in update.aircraft}, update.time

    def look(self):
        """Show the pilot the traffic."""
        reports = [{**fields, "fixes": None} for fields in self.fleet.traffic()]
        self.traffic = {fields["callsign"]: Aircraft(**fields) for fields in reports}
        self.pilot.see(self.time, list(self.traffic.values()))

    def clear(self, callsign, commands):
        """Give a clearance as if it had been heard perfectly, and fly what the pilot accepts."""
        addressee = Addressee(self.traffic[callsign], Words.plain(callsign))
        answer = self.pilot.answer(Heard("en", (addressee,), commands=tuple(commands)))
        self.fleet.obey(callsign, answer.reply.commands)
        return answer
