"""What a speech recogniser adds to the words that it heard."""

from typing import Annotated

from pydantic import BaseModel, Field

from bridge.messages.base import Text

MAX_ALTERNATIVES = 6


class Recognition(BaseModel):
    alternatives: Annotated[list[Text], Field(max_length=MAX_ALTERNATIVES)] | None = None  # of the whole text
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
