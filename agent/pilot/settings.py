"""What the instructor sets for an exercise, and what the instructor can do during it."""

import random
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from agent.phraseology.words import Language
from bridge.chart import Chart
from bridge.messages import MAX_TEXT
from bridge.pace import Pace
from bridge.settings import Strict
from bridge.traffic import MAX_AIRCRAFT, Name

ErrorKind = Literal["wrong_digit", "missing_item", "similar_callsign"]
EmergencyKind = Literal["engine_failure", "depressurisation", "medical", "low_fuel", "radio_failure"]
RequestKind = Literal["climb", "descend", "direct"]
Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]


class Emergency(Strict):
    callsign: Name
    kind: EmergencyKind
    time_s: float = 0  # on the simulator's clock


class Request(Strict):
    callsign: Name
    kind: RequestKind


class Speech(Strict):
    callsign: Name
    text: Text


class Settings(Strict):
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    language: Language = "en"  # of an aircraft's calls, until it has been spoken to
    languages: dict[Name, Language] = Field(default_factory=dict, max_length=MAX_AIRCRAFT)  # exceptions, by callsign
    conflicts: Literal["tell", "query", "off"] = "tell"
    look_ahead_s: Annotated[float, Field(ge=10, le=1200)] = 180
    separation_nm: Annotated[float, Field(gt=0, le=100)] = 5
    separation_ft: Annotated[float, Field(ge=300, le=5000)] = 1000
    check_in: bool = False
    reports: bool = False
    requests_per_hour: Annotated[float, Field(ge=0, le=120)] = 0  # by each aircraft
    human_delay: bool = False
    error_rate: Annotated[float, Field(ge=0, le=1)] = 0
    errors: Annotated[tuple[ErrorKind, ...], Field(max_length=10)] = get_args(ErrorKind)
    emergencies: Annotated[tuple[Emergency, ...], Field(max_length=1000)] = ()

    def chance(self, *occasion: object) -> random.Random:
        """Dice that depend only on the seed and the occasion, so one behaviour never shifts another."""
        return random.Random(repr((self.seed, *occasion)))


class Control(Strict):
    settings: dict[str, Any] | None = None  # only those that change
    simulator: dict[str, Any] | None = None  # likewise, of `Pace`
    emergency: Emergency | None = None
    request: Request | None = None
    say: Speech | None = None
    next_error: ErrorKind | None = None
    chart: Chart | None = None
    status: bool = False
    notice: Text | None = None


class Setup(Strict):
    """What a reset keeps."""

    settings: Settings = Settings()
    simulator: Pace = Pace()
    chart: Chart | None = None

    def changed(self, control: Control) -> "Setup":
        return Setup.model_validate(
            {
                "settings": dict(self.settings) | (control.settings or {}),
                "simulator": dict(self.simulator) | (control.simulator or {}),
                "chart": control.chart or self.chart,
            }
        )
