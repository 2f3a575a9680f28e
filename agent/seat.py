"""One exercise's pilot and scene tagger behind the wire's messages. The daemon and replay both work through it."""

from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from pydantic import TypeAdapter

from agent.pilot import Outcome, Pilot
from agent.readback.heard import Heard, Transmission
from agent.readback.listener import Listener
from agent.scenes import Library, Tagger
from agent.scenes.tagger import Tagging
from agent.settings import Settings
from bridge.aviation.replies import Reply
from bridge.messages import Control, Fields, Instruction, Message, Reset, Traffic
from bridge.recording import Event
from bridge.recording.runs import CLOCK_BACK_S

HEARD = TypeAdapter(Heard)
SAID = ("reply", "call")  # the topics that have a `seq` and are flown
LATE_S = 10.0  # how far behind the latest time an instruction of the same run may be
LONGEST_STEP_S = 3600.0  # of an exercise's own time, however far the simulator's clock jumps
KNOWN_CONTROLS = 500  # whose ids are remembered


class Output(NamedTuple):
    topic: str
    fields: Fields


class Applied(NamedTuple):
    outputs: list[Output]
    tagging: Tagging | None = None  # a scene's tag, for the caller to work on when it has time


class Answered(NamedTuple):
    reply: Fields
    others: list[Output]  # whatever else follows from it

    @property
    def outputs(self) -> list[Output]:
        return [Output("reply", self.reply), *self.others]


@dataclass(frozen=True)
class Equipment:
    """What all exercises share."""

    listener: Listener
    library: Library | None
    scene_period_s: float

    @classmethod
    def load(cls, settings: Settings, listener: Listener | None = None) -> "Equipment":
        library = Library.load(settings.scenes) if settings.scene_period_s else None
        listener = listener or Listener(settings.model, settings.device, settings.airlines)
        return cls(listener, library, settings.scene_period_s)

    def tagger(self) -> Tagger | None:
        return Tagger(self.library, period_s=self.scene_period_s) if self.library else None


class Seat:
    def __init__(self, name: str, pilot: Pilot, equipment: Equipment, seq: int = 0, elapsed_s: float = 0.0) -> None:
        self.name = name
        self.seq = seq
        self.forgotten_seq = seq  # the ids of replies up to here are forgotten
        self.elapsed_s = elapsed_s
        self._pilot = pilot
        self._equipment = equipment
        self._tagger = equipment.tagger()
        self._time: float | None = None  # of the latest traffic
        self._clock: tuple[str, float] | None = None  # which clock last moved `elapsed_s`, and its reading
        self._pending: Instruction | None = None  # while catching up: the instruction whose hearing comes next
        self._controls: dict[str, int] = {}  # by id, the latest last: a checksum of its fields

    def apply(self, message: Message) -> Applied:
        """Take in traffic, a control or a reset."""
        tagging = None
        if isinstance(message, Traffic):
            outcome = self._pilot.see(message.time, message.aircraft)
            overtaken = self._time is not None and self._clock and self._time <= message.time < self._clock[1]
            if not overtaken:  # an instruction has already brought a later time than this picture's
                self._advance("simulator", message.time)
            self._time = message.time
            tagging = self._tagger.see(message.time, message.aircraft) if self._tagger else None
        elif isinstance(message, Control):
            return Applied(self._control(message))
        else:
            assert isinstance(message, Reset)
            outcome = self._pilot.reset()
            self.forgotten_seq, self._controls = self.seq, {}
            self._tagger, self._time, self._clock = self._equipment.tagger(), None, None
        return Applied(self._outputs(outcome, {}), tagging)

    def clock_went_back(self, message: Traffic | Instruction, known: Fields | None = None) -> bool:
        """Whether the message shows that the simulator has started again. `known` is the reply that its id has had."""
        if message.time is None or self._clock is None or self._clock[0] != "simulator":
            return False
        if isinstance(message, Traffic):
            return message.time < (self._clock[1] - LATE_S if self._time is None else self._time - CLOCK_BACK_S)
        if known is None:  # with pictures, an instruction's time may lag by any amount, and they will tell
            return self._time is None and message.time < self._clock[1] - LATE_S
        # A repeat has the same text, and the first sending's time or else the present one.
        then, behind = known["time"], message.time < self._clock[1] - CLOCK_BACK_S
        if known["instruction"] != message.text:
            return behind
        if not behind or then is None or then == message.time:
            return False
        return bool(message.time < then or (known["seq"] < self.seq and message.time < self._clock[1] - LATE_S))

    def transmission(self, instruction: Instruction) -> Transmission:
        return self._pilot.transmission(instruction.text, instruction.frequency, instruction.source)

    def answer(self, instruction: Instruction, heard: Heard, wall: float) -> Answered:
        answer = self._pilot.answer(heard, instruction.frequency, instruction.time)
        if self._time is None:
            self._advance(*(("wall", wall) if instruction.time is None else ("simulator", instruction.time)))
        elif self._clock and instruction.time and self._clock[1] < instruction.time < self._time + LONGEST_STEP_S:
            self._advance("simulator", instruction.time)
        time = self._time if instruction.time is None else instruction.time
        reply = self._say(answer.reply, time, answer.frequency)
        reply.update(id=instruction.id, instruction=instruction.text, delay_s=answer.delay_s)
        if instruction.speaker:
            reply["speaker"] = instruction.speaker
        return Answered(reply, self._outputs(answer, {"id": instruction.id, "seq": self.seq}))

    def catch_up(self, event: Event) -> None:
        """Go through a recorded event as it happened, with what was heard then and not the network."""
        seq = self.seq
        if event.topic in ("traffic", "control", "reset"):
            self.apply(event.message())
        elif event.topic == "instruction":
            self._pending = Instruction.model_validate(event.fields)
        elif event.topic == "heard" and self._pending:
            self.answer(self._pending, HEARD.validate_python(event.fields), event.wall)
        elif event.topic in SAID:
            seq = event.fields["seq"]
        elif event.topic in ("gap", "carried"):
            self.restore(event.fields)
            seq = self.seq
        self.seq, self.elapsed_s = seq, event.elapsed_s

    def memory(self) -> Fields:
        kept = {"seq": self.seq, "forgotten_seq": self.forgotten_seq, "time": self._time, "clock": self._clock}
        return {**kept, "controls": dict(self._controls), "pilot": self._pilot.snapshot()}

    def restore(self, memory: Fields) -> None:
        self._pilot.restore(memory["pilot"])
        self.seq, self.forgotten_seq, self._time = memory["seq"], memory["forgotten_seq"], memory["time"]
        self._clock = memory["clock"] and tuple(memory["clock"])
        self._controls = dict(memory.get("controls", {}))

    def _control(self, control: Control) -> list[Output]:
        """A repeat changes nothing, but gets the status that it asks for."""
        if control.id is None:
            return self._outputs(self._pilot.control(control), {})
        checksum = crc32(control.model_dump_json(exclude_unset=True).encode())
        repeat = self._controls.get(control.id) == checksum
        outcome = self._pilot.control(Control(status=control.status) if repeat else control)
        self._controls.pop(control.id, None)
        self._controls[control.id] = checksum
        if len(self._controls) > KNOWN_CONTROLS:
            del self._controls[next(iter(self._controls))]
        return [*self._outputs(outcome, {}), Output("ack", {"id": control.id})]

    def _advance(self, clock: str, reading: float) -> None:
        if self._clock and self._clock[0] == clock:
            self.elapsed_s += min(max(reading - self._clock[1], 0.0), LONGEST_STEP_S)
        self._clock = (clock, reading)

    def _say(self, reply: Reply, time: float | None, frequency: str | None) -> Fields:
        self.seq += 1
        self._pilot.numbered(self.seq, reply)
        return {"seq": self.seq, **reply.model_dump(), "time": time, "frequency": frequency}

    def _outputs(self, outcome: Outcome, cause: Fields) -> list[Output]:
        calls = [self._say(call.reply, self._time, call.frequency) | {"type": call.type} for call in outcome.calls]
        outputs = [Output("call", call) for call in calls]
        outputs += [Output("instructor", {**note, **cause}) for note in outcome.notes]
        return [*outputs, Output("status", dict(outcome.status))] if outcome.status else outputs


def rehearse(equipment: Equipment) -> None:
    """Play one throwaway exchange, so that no real one waits for what is loaded on first use."""
    state = {"lat": 0, "altitude_ft": 20000, "track_deg": 90, "groundspeed_kt": 400, "type": "A320"}
    aircraft = [{"callsign": f"BAW1{n}", "lon": n / 5, **state} for n in range(3)]
    seat = Seat("", Pilot(airlines=equipment.listener.airlines), equipment)
    applied = seat.apply(Traffic.model_validate({"time": 0, "aircraft": aircraft}))
    instruction = Instruction(id="1", text="Speedbird 12, descend flight level 120")
    seat.answer(instruction, equipment.listener.hear([seat.transmission(instruction)])[0], 0.0)
    seat.memory()
    if applied.tagging:
        applied.tagging.finish()
