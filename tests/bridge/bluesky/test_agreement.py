"""Through random dialogues, what the pilot says is in force, `status.cleared` and the cockpit agree."""

import random

import pytest

from agent.phraseology.callsigns import Airlines
from agent.phraseology.phrases import read, say
from agent.phraseology.words import Words
from agent.pilot import Pilot, Settings
from agent.readback.heard import Addressee, Heard
from bridge.aviation.clearances import tuned
from bridge.aviation.commands import Command
from bridge.aviation.geometry import moved, turn_to
from bridge.errors import PilotseatError
from bridge.flying.exercise import Exercise, load_exercise
from bridge.flying.fleet import Fleet
from bridge.flying.plans import FlightPlan
from bridge.messages import Control
from bridge.traffic import Aircraft
from tools.flying import Flights

AIRLINES = Airlines()
ITEMS = """
descend to {low} feet | climb to FL{high} | maintain FL{high} | descend to {low} feet, 1500 feet per minute | expedite
stop at present level | after {fix} descend to {low} feet | descend to {low} feet, cross {fix} at FL80 or above
descend via STAR | heading {heading} | turn left 30 degrees | present heading | direct {fix} | hold at {fix}
direct {fix}, then heading {heading} | passing FL90 heading {heading} | resume own navigation | offset 3 miles left
heading {heading} until {fix} | when advised heading {heading} | speed {knots} knots | speed {knots} knots until {fix}
resume normal speed | when ready speed {knots} knots | cleared ILS runway 27 | cleared ILS runway 09 | cleared to land
cancel approach clearance | go around | cleared for take-off | squawk {code} | contact tower 118.3 | contact 124.35
contact 131.1 | after {fix} contact 129.6 | remain this frequency
"""
TALK = (
    "disregard | disregard the heading | disregard the level | do not descend | affirm | approved | unable | say level"
)
CLAIMED = ("level", "lateral", "speed", "approach", "landing", "takeoff", "ground")  # by "our clearance stands"
FRAME = ("our clearance stands", "nothing changed", "disregarding")
ORDERS = [
    *({"request": {"kind": kind}} for kind in ("climb", "direct", "deviation", "delay")),
    *({"emergency": {"kind": kind, "lasts_s": 40}} for kind in ("depressurisation", "transmitter_failure", "tcas")),
]


class Session(Flights):
    """The pilot and BlueSky. Replies take time to say, and reports reach the pilot a second late."""

    def __init__(self, exercise, **settings):
        self.pilot, self.seq, self.reports = Pilot(Settings(human_delay=True, **settings), AIRLINES), 0, []
        self.scope, self.errors, self.log, self.busy_until = {}, {}, [], {}
        self.pilot.control(Control(chart=exercise.chart))
        super().__init__(exercise, fleet=Fleet)

    def fly(self, seconds):
        for _ in range(seconds):
            self.take(self.pilot.control(Control(cockpit=self.reports)))
            self.events = []
            super().fly(1)
            self.reports = self.fleet.feedback(self.events)
            self.log += [(each.callsign, self.time, each.model_dump(exclude_defaults=True)) for each in self.reports]
            self.busy_until |= {each.callsign: self.time + 4 for each in self.reports}
            self.traffic = {fields["callsign"]: Aircraft(**fields) for fields in self.fleet.traffic()}
            self.take(self.pilot.see(self.time, list(self.traffic.values())))

    def heard(self, callsign, text):
        return Heard("en", (Addressee(self.traffic[callsign], Words.plain(callsign)),), commands=tuple(read(text)))

    def say(self, callsign, text):
        self.log.append((callsign, self.time, text))
        answer = self.pilot.answer(self.heard(callsign, text))
        self.obey(answer.reply, answer.delay_s)
        self.take(answer)

    def obey(self, reply, delay_s=0):
        self.seq += 1
        self.pilot.numbered(self.seq, reply)
        self.log.append((reply.callsign, self.time, reply.text))
        if reply.commands:
            self.fleet.obey(reply.callsign, reply.commands, delay_s, self.seq)
            self.busy_until[reply.callsign] = self.time + 4

    def take(self, outcome):
        for call in outcome.calls:
            self.obey(call.reply)
        self.scope |= outcome.status.get("cleared", {})
        for note in outcome.notes:
            if note["event"] == "error_injected":
                self.errors[note["error_id"]] = note["callsign"], note["addressed"]
            elif note["event"] in ("error_corrected", "error_missed"):
                del self.errors[note["error_id"]]

    def shown(self, callsign):
        commands = (Command(**each) for name, each in self.scope.get(callsign, {}).items() if name != "frequency")
        return {command.channel: command for command in commands}

    def story(self, callsign):
        return "\n".join(f"{time} {what}" for name, time, what in self.log if name == callsign)

    def claimed(self, callsign):
        """What a copy of the pilot says still stands; None in a radio failure."""
        twin = Pilot(airlines=AIRLINES)
        twin.restore(self.pilot.snapshot())
        twin.answer(self.heard(callsign, "say squawk"))
        return twin.answer(self.heard(callsign, "disregard")).reply.text.lower() or None


def disagreements(shown, cockpit):
    """Where the scope is not what the autopilot has."""
    autopilot, nav, steering = cockpit.autopilot, cockpit.nav, cockpit.steering
    waiting = [command for command, _ in cockpit.agenda.waiting()]
    flown = {
        "level": lambda level: level.feet == pytest.approx(autopilot.vertical.cleared_ft, abs=50),
        "vertical_rate": lambda rate: autopilot.vertical.rate.value == rate.value,
        "heading": lambda heading: (
            steering.vectored
            and (autopilot.manoeuvre or abs(turn_to(nav.heading_deg, nav.true_deg(heading.value))) < 12)
        ),
        "direct": lambda direct: not steering.vectored and (not nav.on_route or direct.value in nav.fixes_ahead),
        "hold": lambda _: not steering.vectored and not autopilot.runway,
        "offset": lambda offset: abs(nav.offset_nm) == offset.value,
        "speed": lambda speed: [each.value for each in autopilot.speeds.assigned] == [speed.value],
        "resume_speed": lambda _: not autopilot.speeds.assigned,
        "approach": lambda _: autopilot.may_descend,
        "land": lambda _: cockpit.arrival.landing == "land",
        "squawk": lambda squawk: cockpit.squawk == squawk.value,
        "contact": lambda contact: cockpit.frequency == tuned(contact.value),
    }
    wrong = [
        command
        for command in shown.values()
        if command not in waiting and (command.when or not flown.get(command.action, bool)(command))
    ]
    hidden = {
        "level": autopilot.vertical.level_ft is not None and not autopilot.may_descend and not cockpit.ground,
        "speed": autopilot.speeds.assigned and not autopilot.speeds.limited,
        "offset": nav.offset_nm,
        "approach": autopilot.runway and not shown.get("landing"),
    }
    return wrong + [channel for channel, held in hidden.items() if held and channel not in shown]


def items_of(*texts):
    return {item for text in texts for item in text.split(", ")}


def utterance(dice, fixes):
    items, talk = (text.strip().replace("\n", "|").split("|") for text in (ITEMS, TALK))
    if dice.random() < 0.25:
        return dice.choice(talk)
    values = {"low": dice.randrange(3000, 7000, 1000), "high": dice.randrange(80, 160, 10), "fix": dice.choice(fixes)}
    values |= {"heading": dice.randrange(100, 360, 10), "knots": dice.randrange(200, 250, 10)}
    said = ", ".join(dice.sample(items, dice.choice((1, 1, 2)))).format(code=dice.randrange(4521, 4528), **values)
    return "negative, " * (dice.random() < 0.1) + said


@pytest.mark.parametrize("seed", range(2))
def test_what_is_said_shown_and_flown_agree(seed):
    exercise, dice, compared = load_exercise("approach-en"), random.Random(seed), 0
    flights = tuple(plan.model_copy(update={"at_s": 0}) for plan in exercise.flights)
    session = Session(exercise.model_copy(update={"flights": flights}), seed=seed, error_rate=0.1 * (seed % 2))
    for second in range(600):
        callsign = dice.choice(sorted(session.traffic))
        if dice.random() < 0.5:
            session.say(callsign, utterance(dice, sorted(exercise.chart.fixes)))
        elif dice.random() < 0.1:
            ((what, order),) = dice.choice(ORDERS).items()
            try:
                session.take(session.pilot.control(Control(**{what: order | {"callsign": callsign}})))
            except PilotseatError as error:
                session.log.append((callsign, second, str(error)))
        session.fly(1)
        misled = {name for names in session.errors.values() for name in names}
        for name in session.traffic.keys() - misled:
            if session.time >= session.busy_until.get(name, 0):
                shown, compared = session.shown(name), compared + 1
                assert not disagreements(shown, session.fleet.cockpits[name]), session.story(name)
                if name == callsign and (claimed := session.claimed(name)):
                    words = [say(each, "en").text.lower() for channel, each in shown.items() if channel in CLAIMED]
                    assert items_of(*words) == items_of(claimed) - {name.lower(), *FRAME}, session.story(name)
    assert compared > 3000


def test_what_the_aircraft_does_of_its_own_accord_is_said_and_shown():
    chart = load_exercise("approach-en").chart
    runway = chart.runways["27"]

    def flight(callsign, miles, feet, knots, heading_deg=runway.course_deg, **more):
        position = moved(runway.threshold, runway.course_deg + 180, miles)
        state = {"altitude_ft": feet, "speed_kt": knots, "heading_deg": heading_deg}
        return FlightPlan(callsign=callsign, type="A320", position=position, **state, **more)

    flights = (
        flight("FAST1", 2.5, 1000, 250, cleared_approach=True),
        flight("AWAY2", 35, 5000, 220, heading_deg=100),
        flight("HAND3", 30, 9000, 240, cleared_level_ft=8000),
    )
    session = Session(Exercise(chart=chart, flights=flights))
    session.fly(1)
    assert {name: each.value for name, each in session.shown("HAND3").items()} == {
        "level": 8000,
        "lateral": round(runway.course_deg),
    }
    session.say("AWAY2", "cleared ILS runway 27")
    session.say("HAND3", "heading 300")
    session.fly(45)
    session.simulator.stack(["HDG HAND3,200"])
    session.fly(30)
    assert "too fast on final" in session.story("FAST1")
    assert "Going around, due to being too " in session.story("FAST1")
    assert session.shown("FAST1")["level"].feet == runway.missed_approach.level_ft
    assert "We will not intercept" in session.story("AWAY2")
    assert session.shown("HAND3").keys() == {"level"}
