"""An aircraft as a simulator reports it."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

MAX_AIRCRAFT = 2000
MAX_FIXES = 2000

Name = Annotated[str, Field(max_length=100)]
# A code that is sent as a number has lost its leading zeros.
Squawk = Annotated[Name, BeforeValidator(lambda code: f"{code:04d}" if isinstance(code, int) else code)]


class Aircraft(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    callsign: Annotated[str, Field(min_length=1, max_length=20)]
    telephony: Name | None = None
    lat: Annotated[float, Field(ge=-90, le=90)] | None = None
    lon: Annotated[float, Field(ge=-180, le=360)] | None = None
    altitude_ft: float | None = None
    track_deg: float | None = None
    heading_deg: float | None = None  # magnetic
    airspeed_kt: float | None = None  # indicated
    groundspeed_kt: float | None = None
    vertical_rate_fpm: float | None = None
    type: Name | None = None
    frequency: Name | None = None
    fixes: Annotated[list[Name], Field(max_length=MAX_FIXES)] | None = None
    fix_names: Annotated[dict[Name, Name], Field(max_length=MAX_FIXES)] | None = None
    runways: Annotated[list[Name], Field(max_length=100)] | None = None

    # What its crew knows
    mach: float | None = None
    squawk: Squawk | None = None
    on_ground: bool | None = None
    stand: Name | None = None
    origin: Name | None = None  # an ICAO code or a name, like the next two
    destination: Name | None = None
    alternate: Name | None = None
    route: Annotated[list[Name], Field(max_length=MAX_FIXES)] | None = None  # the fixes still ahead
    requested_level_ft: float | None = None
    endurance_min: float | None = None
    persons_on_board: int | None = None
