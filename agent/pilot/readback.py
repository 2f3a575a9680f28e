"""A crew's reply to a transmission that is its own, and all that it changes."""

from dataclasses import replace

from agent.phraseology.callsigns import Airlines
from agent.phraseology.phrases import say
from agent.pilot import dialogue, frequency, mistakes, requests, undo, wording
from agent.pilot.crew import Crew
from agent.pilot.memory import Clearance
from agent.pilot.outcome import Outcome
from agent.pilot.speech import Speech
from agent.readback.heard import Heard
from bridge.aviation.commands import Command
from bridge.aviation.replies import Reply

MAX_REPORTS = 4
_ENDED_BY = {"went_around": "approach", "stopped": "takeoff"}  # situations, and the actions that end them


def reply_to(heard: Heard, addressed: Crew, on: str | None, airlines: Airlines, outcome: Outcome) -> Reply:
    """`on` is the frequency that it came on. Whatever else follows from it goes into `outcome`."""
    if dialogue.actions_of(heard) == {"say_again"} and not heard.doubts:
        return _repeat(addressed, airlines)
    memory, last = addressed.memory, addressed.exchange
    addressed.flight.called_on(on)
    decision = dialogue.decide(heard, addressed)
    cleared, settled = decision.accepted, mistakes.settle(decision, addressed)
    plain = decision.kind == "readback" and not (
        decision.corrects or settled.caught or (last and last.answered_by(cleared))
    )
    slip = mistakes.slip(cleared, addressed) if plain and not addressed.flight.radio_fault else None
    crew, decision.accepted = (slip.crew, slip.commands) if slip else (addressed, cleared)
    outcome.notes += [*decision.notes, *settled.notes, *([mistakes.commit(slip, addressed, cleared)] if slip else [])]

    name = frequency.name_of(crew, airlines)
    reply = wording.reply(decision.kind, decision.words(crew), crew.callsign, name, crew.language, decision.accepted)
    given = [command for command in reply.commands if command not in decision.restored]
    undo.remember(given, crew, corrects=decision.corrects or settled.caught)
    if decision.withdrawn:
        crew.flight.withdraw(decision.withdrawn)
    frequency.accept(reply.commands, crew, on)
    crew.flight.exchange = decision.left_open(reply, last if crew is addressed else None, memory.time)
    _note(reply.commands, crew)
    addressed.flight.record(cleared)
    if cleared or decision.withdrawn:
        outcome.label(addressed.flight)
    for taker, channels in settled.taken:
        _give_back(taker, channels, airlines, outcome)
    mistakes.reveal(settled.callsigns, memory, outcome)
    return reply


def _note(commands: list[Command], crew: Crew) -> None:
    """What else the crew keeps of the commands that it has read back."""
    flight, time = crew.flight, crew.memory.time
    asked = [Clearance(command, time) for command in commands if command.action == "report"]
    flight.reports = (flight.reports + asked)[-MAX_REPORTS:]
    flight.taken_over = flight.taken_over and not commands
    if flight.request and {each.channel for each in flight.request.commands} & {each.channel for each in commands}:
        flight.request = None
    for command in commands:
        situation = requests.OWN_DECISIONS.get(command.action)
        if situation and not command.when and flight.situation != situation:
            flight.befall(situation, time, "instructed")
        elif command.action == _ENDED_BY.get(flight.situation or ""):
            flight.befall(None, time)


def _give_back(taker: Crew, channels: list[str], airlines: Airlines, outcome: Outcome) -> None:
    """An aircraft that took another's clearance hears it given again, and returns to its own."""
    back = undo.take_back(channels, taker, any_age=True)
    taker.flight.withdraw(back.withdrawn)
    parts = [taker.says("not_ours"), *(say(command, taker.language) for command in back.flown)]
    frequency.transmit(Speech("report", parts, back.flown), taker, airlines, outcome)


def _repeat(crew: Crew, airlines: Airlines) -> Reply:
    """The last transmission again. Its commands have been flown, and a turn must not be flown twice."""
    flight = crew.flight
    if flight.exchange is None:
        name = frequency.name_of(crew, airlines)
        return wording.reply("answer", [crew.says("did_not_call")], crew.callsign, name, crew.language, [])
    flight.exchange = replace(flight.exchange, time=crew.memory.time)
    last = flight.exchange.reply
    return last.model_copy(update={"commands": [], "kind": "answer" if last.kind == "readback" else last.kind})
