"""What a crew's request or question is about, and whether a transmission settles it."""

import re

from agent.debrief.exchanges import Exchange, channels_of
from agent.phraseology.phrases import read
from agent.phraseology.tokens import normalise
from agent.pilot.requests import REQUEST_WORD
from bridge.aviation.actions import ACTIONS

YES_OR_NO = frozenset({"affirm", "negative"})
_UNKNOWN = frozenset({"remark", "navigation"})  # only repeated, so they may have meant anything
_IN_PLAIN_WORDS = {"lateral": "deviat|vector|绕飞|引导", "level": "higher|lower|climb|descen|上升|下降|高度"}
_ALSO_SETTLED_BY = {
    "level": {"level_limit", "approach"},
    "lateral": {"offset", "procedure", "approach", "join"},
    "offset": {"lateral"},
    "ground": {"takeoff", "hold_short"},
}


def _cleared(exchange: Exchange) -> set[str]:
    """The channels of its clearances."""
    commands = exchange.heard.commands if exchange.heard else ()
    fixes = {"lateral"} if exchange.heard and exchange.heard.unknown_fixes else set()
    return fixes | {command.channel for command in commands if command.traits.role == "clearance"}


def _touches(exchange: Exchange, subject: set[str]) -> bool:
    """With no known subject, any clearance does."""
    given = _cleared(exchange)
    near = subject.union(_UNKNOWN, *(_ALSO_SETTLED_BY.get(channel, ()) for channel in subject))
    return bool(given & near if subject else given)


def requested(call: Exchange) -> set[str]:
    wish = REQUEST_WORD.split(call.said["text"], maxsplit=1)[-1]
    standard = {command.channel for command in read(wish) if command.traits.flown == "yes"}
    return standard or {channel for channel, words in _IN_PLAIN_WORDS.items() if re.search(words, wish, re.IGNORECASE)}


def decides(exchange: Exchange, request: Exchange, last: Exchange) -> bool:
    """`last` is the crew's last transmission, which a bare yes or no is about."""
    actions, asks = exchange.actions, last.kind in ("query", "say_again")
    still_on_it = last is request or not (asks or _cleared(last) or last.said["commands"])
    if "deny" in actions or "contact" in actions or _touches(exchange, requested(request)):
        return True
    if "approve" in actions or "negative" in actions:
        return still_on_it or not (_cleared(exchange) or asks)
    return "affirm" in actions and still_on_it


def asked_about(question: Exchange) -> set[str]:
    """Of a query or a "say again". Empty if it is all in doubt, or the crew may have misheard the very subject."""
    assert question.heard is not None
    if question.kind == "query":
        return _cleared(question) - channels_of(question.said["commands"])
    said, subject = normalise(question.instruction).lower(), set()
    for doubt in question.heard.doubts:
        traits = None if doubt == "all" else ACTIONS[doubt]
        if not traits or not any(re.search(word, said) for word in traits.keywords or ()):
            return set()
        subject.add(traits.channel or doubt)
    return subject


def settles(exchange: Exchange, question: Exchange) -> bool:
    actions = exchange.actions
    if "disregard" in actions or (question.kind == "query" and actions & {*YES_OR_NO, "approve", "deny"}):
        return True
    if subject := asked_about(question):
        return _touches(exchange, subject)
    return bool(_cleared(exchange) or actions - YES_OR_NO - {"stand_by"})
