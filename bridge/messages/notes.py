"""The fields of each `instructor` message: what the instructor is told and the trainee is not."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from bridge.messages.base import Fields
from bridge.messages.controls import EmergencyKind, ErrorKind


class _Note(TypedDict):
    time: float | None
    message: str


class ConflictNote(_Note):
    event: Literal["conflict"]
    callsign: str
    other: str
    in_s: int
    distance_nm: float
    vertical_ft: int
    queried: bool


class _ErrorNote(_Note):
    error_id: int
    error: ErrorKind
    callsign: str  # who read back


class ErrorInjected(_ErrorNote):
    event: Literal["error_injected"]
    addressed: str
    cleared: list[Fields]
    flown: list[Fields]


class ErrorClosed(_ErrorNote):
    event: Literal["error_corrected", "error_missed"]
    after_s: float | None


class AmbiguousCallsign(_Note):
    event: Literal["ambiguous_callsign"]
    callsigns: list[str]


class EmergencyNote(_Note):
    event: Literal["emergency", "emergency_ended"]
    callsign: str
    kind: EmergencyKind


class SettingsNote(_Note):
    event: Literal["settings"]
    settings: Fields
    next_error: ErrorKind | None  # ordered, and not yet made
    emergencies: dict[str, list[EmergencyKind]]  # going on, by callsign


class Notice(_Note):
    event: Literal["notice"]
    message_zh: NotRequired[str]
    crashed: NotRequired[bool]


class TraineeNote(_Note):
    event: Literal["trainee"]
    name: str


class OwnNote(_Note):
    event: Literal["note"]
    note: Fields


InstructorNote = (
    ConflictNote
    | ErrorInjected
    | ErrorClosed
    | AmbiguousCallsign
    | EmergencyNote
    | SettingsNote
    | Notice
    | TraineeNote
    | OwnNote
)
