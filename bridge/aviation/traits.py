"""What the table of actions says of each action."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["ft", "m", "kt", "kmh", "mach", "nm", "km", "deg"]
# An aircraft holds one clearance on each channel: a heading replaces a direct routing, but not a descent.
Channel = str
ValueKind = Literal[
    "none",
    "number",
    "level",  # a number with its unit, and `feet`
    "limit",  # a level or a speed
    "runway",  # where none is said, the one named elsewhere in the transmission
    "place",  # a runway or a taxiway of its own
    "fix",
    "fixes",
    "frequency",
    "code",
    "words",
    "echo",  # the controller's own words, which are repeated and never flown
    "taxiways",
]


@dataclass(frozen=True, kw_only=True)
class Traits:
    english: str  # its name, as in "say again the level"
    chinese: str
    role: Literal["clearance", "information", "dialogue"] = "clearance"  # dialogue is heard, and never published
    where: Literal["air", "ground", "anywhere"] = "anywhere"

    # What a command of it holds
    value: ValueKind = "none"
    optional: bool = False  # the value may be null
    units: tuple[Unit | None, ...] = ()
    fields: tuple[str, ...] = ()  # beside `value`, `unit`, `when` and `until`

    # What it does to the clearances in force
    channel: Channel | None = None  # None: one of its own
    cancels: tuple[Channel, ...] = ()  # and "disregard" brings them back
    ends: tuple[Channel, ...] = ()  # for good
    completes: tuple[Channel, ...] = ()  # also what was said just before it, in the same transmission
    at_one_place: bool = False  # it cancels and completes only what is about the same runway or taxiway
    undone_by: str | None = None  # the action that takes it back, where there is nothing earlier to return to
    lapses_to: str | None = None  # the action that takes over at its `until`
    restated: bool = False  # it can be given again, to return to it

    # How it is said and heard
    read_back: bool = True  # it must be
    misread: bool = False  # an injected error may get it wrong, leave it out or take it from another aircraft
    manoeuvre: bool = False  # it shares the condition of the manoeuvre before it
    contingent: bool = False  # it shares an "in case of" said before it
    single: bool = False  # two of it with different values cannot both be meant
    keywords: tuple[str, str] | None = None  # patterns, one of which standard wording has: English, Chinese

    # How it is flown and shown
    flown: Literal["yes", "no", "nothing to fly"] = "nothing to fly"  # "no" gives the instructor a notice
    block: str = ""  # in a data block: {value}, {degrees}, {speed}, {type} and {side} are filled in
