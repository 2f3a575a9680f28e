"""What goes out on the air: who hears a transmission, and how a crew's words reach the others."""

from agent.phraseology.callsigns import Airlines
from agent.phraseology.words import Words, join
from agent.pilot import calls, handoffs, mistakes, requests, wording
from agent.pilot.crew import Crew
from agent.pilot.dialogue import actions_of, continues
from agent.pilot.memory import Clearance, Flight, Handoff, LastTransmission, Memory, Request
from agent.pilot.outcome import Outcome, UnpromptedCall
from agent.pilot.speech import Speech
from agent.readback.heard import Heard
from bridge.aviation.clearances import standing, tuned
from bridge.aviation.commands import Command
from bridge.aviation.performance import size_of
from bridge.aviation.replies import Kind, Reply

QUIET_S = 8  # a pilot waits this long after the last transmission before a routine call
QUESTION_QUIET_S = 20  # and this long if a question is hanging
LINGER_S = 30  # after a hand-off, a correction on the old frequency is still heard
_HEARD_WHILE_LEAVING = frozenset({"negative", "disregard", "remain", "contact"})


def addressed(heard: Heard, frequency: str | None, memory: Memory) -> list[Flight]:
    """Who takes the transmission for their own."""
    last = memory.last_speaker(frequency)

    def just_left(flight: Flight) -> bool:
        return frequency == flight.left and not flight.called_since_handoff

    def hears(flight: Flight) -> bool:
        lingers = (
            (flight is last or just_left(flight)) and flight.exchange and memory.since(flight.exchange.time) <= LINGER_S
        )
        corrected = lingers and flight.radio_fault != "radio_failure" and actions_of(heard) & _HEARD_WHILE_LEAVING
        return flight.hears(frequency) or bool(corrected)

    if not heard.addressees:
        return [last] if last and not heard.for_others and not last.radio_fault and continues(heard, last) else []
    named = [(memory.flight(each.aircraft), each.words) for each in heard.addressees]
    named = [(flight, name) for flight, name in named if hears(flight)]
    if len(named) == 1:
        flight, name = named[0]
        flight.name, flight.language = name, heard.language
    return [flight for flight, _ in named]


def quiet(frequency: str | None, memory: Memory) -> bool:
    turn, last = memory.last_turn(frequency), memory.last_speaker(frequency)
    hanging = last and last.exchange and (last.exchange.open or last.exchange.about_request)
    return turn is None or memory.since(turn.time) >= (QUESTION_QUIET_S if hanging else QUIET_S)


def name_of(crew: Crew, airlines: Airlines) -> Words:
    """The callsign as it was last used, or else in full."""
    flight = crew.flight
    return (
        flight.name
        if flight.name and flight.language == crew.language
        else airlines.words(crew.aircraft, crew.language)
    )


def _with_wake_category(name: Words, crew: Crew) -> Words:
    wake = size_of(crew.aircraft.type).wake
    if wake not in ("heavy", "super") or name.text.endswith(crew.says(wake).text):
        return name
    category, space = crew.says(wake), " " if crew.language == "en" else ""
    return Words(f"{name.text}{space}{category.text}", f"{name.spoken}{space}{category.spoken}")


def accept(commands: list[Command], crew: Crew, frequency: str | None = None) -> None:
    """Fly them, and plan the call that follows a hand-off."""
    crew.flight.accept(commands, crew.memory.time, frequency)
    if any(command.action == "contact" for command in standing(commands)):
        _change_over(crew)


def _change_over(crew: Crew) -> None:
    flight = crew.flight
    flight.check_in_s = flight.back_s = None
    if handoffs.nobody_there(crew):
        flight.back_s = crew.memory.now_s + crew.dice("unanswered").uniform(*handoffs.UNANSWERED_S)
    elif flight.handoff is None or flight.handoff.to != flight.handoff.left:
        plan_check_in(crew)


def retuned(crew: Crew, handoff: Handoff | None, outcome: Outcome) -> None:
    """The traffic shows it on another frequency: a hand-off's condition was met, or the simulator has moved it."""
    flight, sent = crew.flight, crew.flight.in_force("contact")
    if sent and sent.action == "contact" and flight.handoff is None and flight.frequency:
        others = {name: held for name, held in flight.cleared.items() if name != "contact"}
        if tuned(sent.value) not in (None, flight.frequency):
            flight.take_up(others)
        elif handoff and handoff.conditional:
            flight.take_up(others | {"contact": Clearance(sent.changed(when=None), crew.memory.time)})
            _change_over(crew)
    if sent or flight.told:
        outcome.label(flight)


def plan_check_in(crew: Crew) -> None:
    if crew.setup.settings.check_in:
        crew.flight.check_in_s = crew.memory.now_s + crew.dice("check in").uniform(*calls.CHECK_IN_S)


def unheard(crew: Crew, commands: list[Command]) -> UnpromptedCall:
    """Commands that are flown with no word on the air."""
    reply = Reply(kind="silence", callsign=crew.callsign, commands=commands)
    return UnpromptedCall(reply, crew.flight.frequency, "unheard")


def transmit(speech: Speech, crew: Crew, airlines: Airlines, outcome: Outcome) -> None:
    """Make a call, and fly what it announces."""
    flight, memory, flown = crew.flight, crew.memory, list(speech.flown)
    before = flight.clearances
    accept(flown, crew)
    flight.record(flown)
    flight.settle([command.channel for command in flown])
    mistakes.overtaken(flight, before, memory, outcome)
    if flown:
        flight.check_in_s = None
        outcome.label(flight)
    if flight.radio_fault:
        outcome.calls += [unheard(crew, flown)] if flown else []
        return
    name = name_of(crew, airlines)
    if speech.type == "check_in":
        name = _with_wake_category(name, crew)
    if asking := requests.is_request(speech):
        flight.request = Request(list(speech.requested), join(speech.parts, crew.language), memory.time)
    kind: Kind = "query" if asking else "answer"
    reply = wording.reply(kind, speech.parts, crew.callsign, name, crew.language, flown)
    flight.exchange = LastTransmission(reply, memory.time, unprompted=True, about_request=asking)
    memory.spoke(flight.frequency, crew.callsign)
    outcome.calls.append(UnpromptedCall(reply, flight.frequency, speech.type))
