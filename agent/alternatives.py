"""A recognised transmission that may have been other words. The pilot asks again for whatever hangs on them."""

from collections.abc import Sequence
from dataclasses import replace

from agent.phraseology.grammar import Doubt
from agent.readback.heard import Heard, Transmission
from agent.readback.listener import Listener
from bridge.aviation.commands import Command
from bridge.messages.recognition import Recognition

LEAST_CONFIDENCE = 0.3


def hear(listener: Listener, said: Sequence[tuple[Transmission, Recognition]]) -> list[Heard]:
    """All in one batch."""
    tried = [
        one for each, how in said for one in (each, *(replace(each, text=text) for text in how.alternatives or ()))
    ]
    hearings = iter(listener.hear(tried))
    return [
        _agreed(next(hearings), [next(hearings) for _ in how.alternatives or ()], how.confidence) for _, how in said
    ]


def _agreed(best: Heard, rivals: Sequence[Heard], confidence: float | None) -> Heard:
    if not (rivals or best.others or best.doubts) and confidence is None:
        return best
    others = tuple(
        _agreed(other, [rival.others[at] for rival in rivals if at < len(rival.others)], confidence)
        for at, other in enumerate(best.others)
    )
    mistaken = any(rival.addressees and _callsigns(rival) != _callsigns(best) for rival in rivals)
    if mistaken or (confidence is not None and confidence < LEAST_CONFIDENCE):
        return replace(best, commands=(), doubts=("all",), unknown_fixes=(), others=others)
    doubts: list[Doubt] = [action for rival in rivals for action in _disputed(best, rival)]
    commands: list[Command] = []
    for before, command in zip((None, *best.commands), best.commands, strict=False):
        if command.follows and before and before.action in doubts:  # "then" means nothing without it
            doubts.append(command.action)
        if command.action not in doubts:
            commands.append(command)
    return replace(best, commands=tuple(commands), doubts=tuple(dict.fromkeys([*best.doubts, *doubts])), others=others)


def _callsigns(heard: Heard) -> set[str]:
    return {each.aircraft.callsign for each in heard.addressees}


def _disputed(best: Heard, rival: Heard) -> list[Doubt]:
    """What the rival would have flown otherwise. Words that it makes no sense of cast no doubt."""
    ours = [_flown(command) for command in best.commands]
    theirs = [each for each in rival.commands if each.traits.read_back and each.traits.value != "echo"]
    differing = [each for each in theirs if _flown(each) not in ours and each.value not in rival.unknown_fixes]
    channels = {each.channel for each in differing}
    contested = [each for each in best.commands if each.channel in channels]
    missed = [each for each in differing if each.channel not in {command.channel for command in contested}]
    return [each.action for each in (*contested, *missed)]


def _flown(command: Command) -> dict[str, object]:
    """Without what is only a matter of how."""
    return command.model_dump(exclude={"station", "name", "words", "maintain", "datum"})
