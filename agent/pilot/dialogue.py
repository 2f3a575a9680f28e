"""One aircraft's answer to one transmission, in the light of what was said before."""

from dataclasses import dataclass, field, replace

from agent.phraseology.grammar import Doubt
from agent.phraseology.phrases import say, say_again
from agent.phraseology.words import Language, Words
from agent.pilot import conflicts, judgement
from agent.pilot.memory import DIALOGUE_S, Flight, LastTransmission, Memory
from agent.pilot.questions import answer_to
from agent.pilot.setup import Setup
from agent.pilot.wording import phrase
from agent.readback.heard import Heard
from bridge.aviation.clearances import standing
from bridge.aviation.commands import Command
from bridge.aviation.replies import Kind, Reply
from bridge.messages.notes import ConflictNote, InstructorNote

CORRECTIONS = frozenset({"negative", "disregard", "say_again"})


@dataclass
class Decision:
    """A transmission sorted into what is flown and what is not."""

    accepted: list[Command] = field(default_factory=list)
    refused: list[tuple[Command, Words]] = field(default_factory=list)  # each with its reason
    queried: list[tuple[Command, Words]] = field(default_factory=list)
    doubts: tuple[Doubt, ...] = ()
    answers: list[Words] = field(default_factory=list)
    opening: str | None = None  # a phrase that comes before the readback
    corrects: bool = False  # it mends the last exchange
    notes: list[InstructorNote] = field(default_factory=list)

    @property
    def kind(self) -> Kind:
        if self.refused:
            return "unable"
        if self.queried:
            return "query"
        if self.doubts:
            return "say_again"
        return "answer" if self.answers else "readback"

    def words(self, language: Language) -> list[Words]:
        parts = [phrase(self.opening, language)] if self.opening else []
        parts += [say(command, language) for command in self.accepted] + self.answers
        for name, items in (("unable", self.refused), ("confirm", self.queried)):
            parts += [phrase(name, language, say(command, language)) for command, _ in items]
            parts += dict.fromkeys(reason for _, reason in items)
        asked, everything = dict.fromkeys(say_again(item, language) for item in self.doubts), say_again("all", language)
        parts += [everything] if everything in asked else asked
        return parts or [phrase("roger", language)]

    def left_open(
        self, reply: Reply, last: LastTransmission | None, undo: list[Command], time: float | None
    ) -> LastTransmission:
        """What the next transmission may carry on from. `undo` takes back the reply's commands."""
        # A question stays open through "stand by", "roger" and the controller's own questions.
        if last and not reply.commands and self.kind in ("readback", "answer") and not self.corrects:
            return replace(last, reply=reply, time=time, unprompted=False, undo=[])
        if self.opening == "disregarding":
            undo = []
        elif self.corrects and last and not reply.commands:
            undo = last.undo  # a correction that was not understood leaves the instruction standing
        awaiting = [command for command, _ in self.queried]
        asked_for = next(iter(self.doubts), awaiting[0].action if awaiting else None)
        return LastTransmission(reply, time, awaiting=awaiting, asked_for=asked_for, undo=undo)


def actions_of(heard: Heard) -> set[str]:
    return {command.action for command in heard.commands}


def continues(heard: Heard, exchange: LastTransmission | None) -> bool:
    """Whether a transmission with no callsign carries on from this exchange."""
    if exchange is None:
        return False
    actions = actions_of(heard)
    if exchange.unprompted:
        # A call may have cut into another aircraft's dialogue, so a clearance after it needs a callsign.
        replies = {"say_again"} | ({"affirm", "negative", "stand_by"} if exchange.open else set())
        return bool(actions) and actions <= replies and not heard.doubts
    return bool(actions & CORRECTIONS) or (exchange.open and bool(actions or heard.doubts or heard.unknown_fixes))


def recent(flight: Flight, memory: Memory) -> LastTransmission | None:
    exchange = flight.exchange
    return exchange if exchange and memory.since(exchange.time) <= DIALOGUE_S else None


def _instructions(heard: Heard) -> tuple[list[Command], bool]:
    """The items to read back, and whether the previous transmission is to be disregarded."""
    items: list[Command] = []
    undo = False
    for command in heard.commands:
        if command.action == "disregard":
            undo, items = undo or not items, []
        elif command.traits.role != "dialogue":
            items.append(command)
    named = {name for command in items for name in judgement.fixes_named(command)}
    return items + [Command(action="direct", value=fix) for fix in heard.unknown_fixes if fix not in named], undo


def _same(one: Command, other: Command) -> bool:
    return (one.action, one.value, one.unit, one.fix) == (other.action, other.value, other.unit, other.fix)


def decide(heard: Heard, flight: Flight, memory: Memory, setup: Setup) -> Decision:
    language, actions, last = heard.language, actions_of(heard), recent(flight, memory)
    awaiting = last.awaiting if last else []
    items, undo = _instructions(heard)
    decision = Decision(doubts=tuple(dict.fromkeys(heard.doubts)), corrects=bool(actions & CORRECTIONS))
    bare_negative = "negative" in actions and not (items or heard.doubts or awaiting)
    took_anothers = flight.mistake is not None and flight.mistake.kind == "similar_callsign"
    restored: list[Command] = []
    if undo or (bare_negative and took_anothers):
        decision.opening, restored = "disregarding", last.undo if last else []
    elif bare_negative and last and last.reply.commands:
        decision.doubts = ("all",)
    elif "affirm" in actions and "negative" not in actions and not heard.doubts:
        restored = awaiting
    elif "stand_by" in actions and not items:
        decision.opening = "standing by"
    given = {command.channel for command in standing(items)}
    items = [command for command in restored if command.channel not in given] + items
    settled = [*awaiting, *restored]
    for command in items:
        _judge(command, items, any(_same(command, earlier) for earlier in settled), flight, heard, decision)
    fresh = [command for command in decision.accepted if not any(_same(command, earlier) for earlier in settled)]
    _look_ahead(fresh, flight, memory, setup, language, decision)
    questions = dict.fromkeys(str(command.value) for command in heard.commands if command.action == "ask")
    decision.answers = [answer_to(question, flight, setup.chart, language) for question in questions]
    return decision


def _judge(
    command: Command, items: list[Command], confirmed: bool, flight: Flight, heard: Heard, decision: Decision
) -> None:
    at = items.index(command)
    before = items[at - 1] if command.follows and at else None
    if reason := judgement.refusal(command, flight, items, heard.language):
        decision.refused.append((command, reason))
    elif any(before == held for held, _ in decision.refused + decision.queried):
        # "Then ..." means nothing without the item before it.
        decision.queried.append((command, Words("", "")))
    elif confirmed:
        wrong_way = judgement.contradicts_altitude(command, flight)
        decision.accepted.append(command.changed(direction=None) if wrong_way else command)
    elif reason := judgement.doubt(command, flight, heard.unknown_fixes, heard.language):
        decision.queried.append((command, reason))
    else:
        decision.accepted.append(command)


def _look_ahead(
    fresh: list[Command], flight: Flight, memory: Memory, setup: Setup, language: Language, decision: Decision
) -> None:
    """Tell the instructor of a loss of separation that the clearance leads to, and query it if so set."""
    moving = [c for c in decision.accepted if c.channel in conflicts.MOVING_CHANNELS and not c.when]
    if setup.settings.conflicts == "off" or not moving:
        return
    conflict = conflicts.predict(flight.aircraft, flight.with_commands(moving, memory.time), memory, setup)
    if conflict is None:
        return
    queried = setup.settings.conflicts == "query" and any(command in fresh for command in moving)
    if queried:
        held = [c for c in decision.accepted if c in moving or c.follows]
        decision.accepted = [command for command in decision.accepted if command not in held]
        decision.queried += [(command, phrase("conflict", language)) for command in held]
    callsign = flight.aircraft.callsign
    message = (
        f"{callsign} would lose separation with {conflict.other} in {conflict.in_s} s: "
        f"{conflict.distance_nm} NM, {conflict.vertical_ft} ft"
    )
    decision.notes.append(
        ConflictNote(
            event="conflict",
            time=memory.time,
            message=message,
            other=conflict.other,
            in_s=conflict.in_s,
            distance_nm=conflict.distance_nm,
            vertical_ft=conflict.vertical_ft,
            callsign=callsign,
            queried=queried,
        )
    )
