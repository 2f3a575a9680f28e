"""The pilot and BlueSky joined in one process, with no sockets or network: for the scripts that fly many clearances."""

from agent.phraseology.callsigns import Airlines
from agent.phraseology.words import Words
from agent.pilot import Pilot
from agent.readback.heard import Addressee, Heard
from bridge.bluesky.embedded import Embedded
from bridge.flying.exercise import Exercise
from bridge.flying.fleet import Fleet
from bridge.flying.orders import Remove
from bridge.flying.simulator import Update
from bridge.messages import Control
from bridge.traffic import Aircraft


class Apart:
    """Like a fleet, but its aircraft do not see each other, so any number of them can use one runway at once."""

    def __init__(self, exercise):
        self.chart = exercise.chart
        alone = (exercise.model_copy(update={"flights": (flight,)}) for flight in exercise.flights)
        self._fleets = {each.flights[0].callsign: Fleet(each) for each in alone}

    @property
    def cockpits(self):
        return {callsign: cockpit for fleet in self._fleets.values() for callsign, cockpit in fleet.cockpits.items()}

    def obey(self, callsign, commands):
        self._fleets[callsign].obey(callsign, commands)

    def fly(self, update):
        shown = {state.callsign: [state] for state in update.aircraft}
        orders = (fleet.fly(Update(update.time, shown.get(name, []))) for name, fleet in self._fleets.items())
        return list(dict.fromkeys(order for each in orders for order in each))

    def forget(self, callsign):
        del self._fleets[callsign]

    def events(self):
        return [event for fleet in self._fleets.values() for event in fleet.events()]

    def traffic(self):
        return [fields for fleet in self._fleets.values() for fields in fleet.traffic()]


class Flights:
    """An exercise in BlueSky, with every aircraft's track."""

    def __init__(self, exercise, setup=(), fleet=Apart):
        self.simulator, self.fleet = Embedded(), fleet(exercise)
        self.simulator.stack(["RESET", *setup])
        if exercise.scenario:
            self.simulator.load(exercise.scenario)
        self.refusals, self.events, self.tracks, self.states, self.time = [], [], {}, {}, 0
        self.simulator.carry_out(self.fleet.fly(self._noted(self.simulator.update())))
        self.fly(1)

    def _noted(self, update):
        self.refusals += update.refusals
        return update

    def remove(self, callsign):
        """Its track ends here."""
        self.fleet.forget(callsign)
        self.simulator.carry_out([Remove(callsign)] if callsign in self.states else [])

    def fly(self, seconds):
        """`states` are BlueSky's own, and the cockpit's for an aircraft on the ground."""
        for _ in range(seconds):
            update = self._noted(self.simulator.step())
            self.simulator.carry_out(self.fleet.fly(update))
            self.events += self.fleet.events()
            grounded = {name: cockpit.state for name, cockpit in self.fleet.cockpits.items() if cockpit.ground}
            self.states, self.time = grounded | {state.callsign: state for state in update.aircraft}, update.time
            for callsign, state in self.states.items():
                self.tracks.setdefault(callsign, []).append(state)


class Sky(Flights):
    """With the pilot."""

    def __init__(self, chart, flights, settings=None, setup=()):
        super().__init__(Exercise(chart=chart, flights=flights), setup)
        self.pilot = Pilot(settings, Airlines())
        self.pilot.control(Control(chart=self.fleet.chart))

    def look(self):
        """Show the pilot the traffic."""
        self.traffic = {fields["callsign"]: Aircraft(**fields) for fields in self.fleet.traffic()}
        self.pilot.see(self.time, list(self.traffic.values()))

    def clear(self, callsign, commands):
        """Give a clearance as if it had been heard perfectly, and fly what the pilot accepts."""
        addressee = Addressee(self.traffic[callsign], Words.plain(callsign))
        return self._answer(Heard("en", (addressee,), commands=tuple(commands)))

    def say(self, text, listener):
        """Give it in words, through the listener."""
        return self._answer(listener.hear([self.pilot.transmission(text)])[0])

    def _answer(self, heard):
        answer = self.pilot.answer(heard)
        if answer.reply.commands:
            self.fleet.obey(answer.reply.callsign, answer.reply.commands)
        return answer
