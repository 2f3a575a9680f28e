"""A recording's instructions beside their readbacks, to be corrected in a spreadsheet and fine-tuned on."""

from collections.abc import Iterator

from agent.phraseology.phrases import read_back
from agent.readback.heard import Heard
from agent.replay.steps import steps
from bridge.recording import Recording

COLUMNS = ("instruction", "readback", "check", "pilot_said", "language", "exercise", "seq")


def pairs(recording: Recording, exercise: str | None = None) -> Iterator[tuple[object, ...]]:
    """A row for each different pair.

    The readback is that of what was understood, never what the pilot made of it, so it holds no injected error.
    It is left empty wherever it would teach the wrong thing, and `check` says why.
    """
    seen: set[tuple[str, str]] = set()
    for step in steps(recording.events(exercise, ("instruction", "heard", "reply"))):
        heard, (reply,) = step.heard, step.recorded("reply")
        check = _fault(heard)
        readback = "" if check else read_back(heard.commands, (), [heard.addressees[0].words], heard.language)
        if (pair := (reply["instruction"], readback)) not in seen:
            seen.add(pair)
            yield (*pair, check, reply["text"], heard.language, reply["exercise"], reply["seq"])


def _fault(heard: Heard) -> str:
    if len(heard.addressees) != 1:
        return "no one aircraft was addressed"
    if heard.doubts or heard.unknown_fixes:
        return f"not understood: {', '.join((*heard.doubts, *heard.unknown_fixes))}"
    if any(command.traits.role == "dialogue" for command in heard.commands):
        return "part of a dialogue"
    return "" if heard.commands else "nothing to read back"
