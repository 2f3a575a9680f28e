"""An aircraft as a simulator reports it."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

MAX_AIRCRAFT = 2000
MAX_FIXES = 2000

Name = Annotated[str, Field(max_length=100)]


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
