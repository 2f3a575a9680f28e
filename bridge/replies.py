"""What the pilot says."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from bridge.commands import Command

Kind = Literal["readback", "answer", "say_again", "unable", "query", "silence"]


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Kind
    callsign: str | None = None
    text: str = ""
    spoken: str = ""
    commands: list[Command] = []
