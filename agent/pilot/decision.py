"""A transmission sorted into what is flown and what is not, and the words for it."""

from dataclasses import dataclass, field, replace

from agent.phraseology.grammar import Doubt
from agent.phraseology.phrases import say, say_again, say_value
from agent.phraseology.words import Words
from agent.pilot.crew import Crew
from agent.pilot.memory import LastTransmission
from bridge.aviation.clearances import standing
from bridge.aviation.commands import Command, Direction
from bridge.aviation.replies import Kind, Reply
from bridge.messages.notes import InstructorNote


@dataclass
class Decision:
    accepted: list[Command] = field(default_factory=list)
    refused: list[tuple[Command, Words]] = field(default_factory=list)  # each with its reason
    queried: list[tuple[Command, Words]] = field(default_factory=list)
    doubts: tuple[Doubt, ...] = ()
    answers: list[Words] = field(default_factory=list)
    opening: str | None = None  # a phrase that comes before the readback
    corrects: bool = False  # it mends the last exchange
    restored: list[Command] = field(default_factory=list)  # of those accepted: what takes a clearance back
    withdrawn: list[str] = field(default_factory=list)  # channels that it empties
    forgotten: list[str] = field(default_factory=list)  # channels of disregarded items that it never took in
    unknown_fixes: list[str] = field(default_factory=list)  # that a query is about
    side: Direction | None = None  # of the turn to a heading that it asks for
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

    def words(self, crew: Crew) -> list[Words]:
        language = crew.language
        parts = [crew.says(self.opening)] if self.opening else []
        for before, command in zip([None, *self.accepted], self.accepted, strict=False):
            stays = before is not None and before.action == "remain" and command.action == "contact"
            parts.append((say_value if stays and not command.when else say)(command, language))
        parts += self.answers
        for key, items in (("unable", self.refused), ("confirm", self.queried)):
            if items:
                parts += [crew.says(key, say(command, language)) for command, _ in items]
                parts += dict.fromkeys(reason for _, reason in items)
        if self.doubts:
            asked, everything = [say_again(item, language) for item in self.doubts], say_again("all", language)
            parts += [everything] if everything in asked else dict.fromkeys(asked)
        return parts or [crew.says("roger")]

    def left_open(self, reply: Reply, last: LastTransmission | None, time: float | None) -> LastTransmission:
        """What the next transmission may carry on from."""
        given = list({command.channel: None for command in standing(reply.commands) if command not in self.restored})
        # A question stays open through "stand by", "roger" and the controller's own questions.
        if last and not reply.commands and self.kind in ("readback", "answer") and not self.corrects:
            return replace(last, reply=reply, time=time, unprompted=False, given=[])
        if self.corrects and last and not reply.commands and self.opening != "disregarding":
            given = last.given  # a correction that was not understood leaves the instruction standing
        elif self.opening == "disregarding" and last and not given:
            gone = {*self.withdrawn, *(command.channel for command in self.restored)}
            given = [channel for channel in last.given if channel not in gone]
        awaiting = [command for command, _ in self.queried]
        asked_for = next(iter(self.doubts), awaiting[0].action if awaiting else None)
        return LastTransmission(reply, time, awaiting, asked_for, given, self.unknown_fixes, side=self.side)
