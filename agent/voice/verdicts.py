"""How the reply to a spoken instruction compares with the reply to its text."""

from typing import Literal

from bridge.aviation.replies import Reply

Verdict = Literal["right", "asked", "dropped", "wrong"]
_ACCEPTING = ("readback", "answer")


def values_of(reply: Reply) -> list[tuple[object, ...]]:
    """What is to be flown or set. Words that are only repeated do not count."""
    meant = [each for each in reply.commands if each.traits.read_back and each.traits.value != "echo"]
    sides = [each.direction if each.direction in ("left", "right") else None for each in meant]
    return [(each.action, each.value, each.unit, side) for each, side in zip(meant, sides, strict=True)]


def verdict(meant: Reply, got: Reply) -> Verdict:
    cleared, flown = values_of(meant), values_of(got)
    if got.callsign != meant.callsign:
        return "wrong" if flown or got.kind in _ACCEPTING else "asked"
    if any(each not in cleared for each in flown):
        return "wrong"
    if got.kind not in _ACCEPTING:
        return "asked"
    return "right" if all(each in flown for each in cleared) else "dropped"
