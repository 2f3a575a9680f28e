"""The fields of a `status` message, which is safe for the trainee to see."""

from typing_extensions import TypedDict

from bridge.messages.base import Fields


class Minima(TypedDict):
    separation_nm: float
    separation_ft: float


class StatusFields(TypedDict, total=False):
    """Those that changed, or all of them with `whole`."""

    cleared: dict[str, Fields]  # by callsign: `frequency`, and each command in force under its action
    chart: Fields | None
    simulator: Fields
    minima: Minima
    time: float | None
    whole: bool
