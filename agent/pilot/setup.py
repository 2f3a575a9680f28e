"""What the instructor has set for an exercise, which a reset keeps."""

from typing import TypeVar

from bridge.aviation.chart import Chart
from bridge.files.settings import Strict
from bridge.messages.controls import Control, Pace, PilotSettings

_Part = TypeVar("_Part", bound=Strict)


class Setup(Strict):
    settings: PilotSettings = PilotSettings()
    simulator: Pace = Pace()
    chart: Chart | None = None

    def changed(self, control: Control) -> "Setup":
        return Setup(
            settings=_with_given(self.settings, control.settings),
            simulator=_with_given(self.simulator, control.simulator),
            chart=control.chart or self.chart,
        )


def _with_given(old: _Part, new: _Part | None) -> _Part:
    return old.model_copy(update={name: getattr(new, name) for name in new.model_fields_set}) if new else old
