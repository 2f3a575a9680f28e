"""What every message has, and the limits on all of them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from bridge.errors import PilotseatError

VERSION = 1
DEFAULT_EXERCISE = "default"
MAX_MESSAGE_BYTES = 8 * 2**20
MAX_TEXT = 10_000  # a speech recogniser that gets into a loop writes thousands of characters
MAX_FIELDS = 100
MAX_CONTAINERS = 200_000  # lists and maps, each of which takes 60 times its size on the wire in memory
MAX_NAME = 200  # characters in an id or an exercise's name

Fields = dict[str, Any]
Label = Annotated[str, Field(min_length=1, max_length=MAX_NAME, strict=True)]
Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
TextSource = Literal["typed", "recognised", "steered"]  # the last by a recogniser that knew the traffic
SPOKEN = ("recognised", "steered")
Speaker = Literal["instructor"]  # of an instruction that is not the trainee's
Seconds = Annotated[float, Field(ge=-1e11, le=1e11, strict=True)]
Seq = Annotated[int, Field(ge=0, lt=2**62, strict=True)]


class RefusedError(PilotseatError):
    """A message that is not taken. `code` names the cause for programs."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Message(BaseModel):
    """Fields that a topic does not declare are kept, and read as attributes or from `model_extra`."""

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, coerce_numbers_to_str=True)

    exercise: Label = DEFAULT_EXERCISE
