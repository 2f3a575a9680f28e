"""What the pilot says."""

from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from bridge.aviation.actions import ACTIONS
from bridge.aviation.commands import Command, Condition

Kind = Literal["readback", "answer", "say_again", "unable", "query", "silence"]
# `readback` is that of a second aircraft in one transmission. `unheard` is flown with no word, in a radio failure.
CallType = Literal["check_in", "request", "report", "distress", "instructor", "readback", "unheard"]


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Kind
    callsign: str | None = None
    text: str = ""
    spoken: str = ""
    commands: list[Command] = []

    @field_validator("commands", mode="before")
    @classmethod
    def _known(cls, commands: object) -> object:
        """Without what a later release added: actions, fields, conditions, and whatever waits for one of those."""
        if not isinstance(commands, list):
            return commands
        known, left_out = [], False
        for sent in commands:
            command = _known_command(sent) if isinstance(sent, dict) else sent
            left_out = command is None or (left_out and isinstance(command, Command) and command.follows)
            if not left_out:
                known.append(command)
        return known


def _known_command(sent: dict[str, Any]) -> Command | None:
    traits = ACTIONS.get(sent["action"]) if isinstance(sent.get("action"), str) else None
    names = ("action", "value", "unit", "feet", "datum", "flown", *(traits.fields if traits else ()))
    fields = {name: value for name, value in sent.items() if name in names}
    for part in ("when", "until"):
        if isinstance(condition := sent.get(part), dict):
            fields[part] = {name: value for name, value in condition.items() if name in Condition.model_fields}
    with suppress(ValidationError):
        return Command.model_validate(fields)
    return None
