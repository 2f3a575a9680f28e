"""Commands as standard readback phraseology, and standard phraseology as commands."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import Literal

from agent.phraseology.grammar import Doubt, assemble
from agent.phraseology.numbers import spell
from agent.phraseology.reader import items_in
from agent.phraseology.slots import Fields
from agent.phraseology.table import IN_PARTS, PHRASES, Phrase
from agent.phraseology.tokens import language_of, tokenize
from agent.phraseology.words import Language, Words, join, together
from bridge.aviation.actions import ACTIONS
from bridge.aviation.commands import Command

_BOUNDS = {
    "level": (("or above", "or below"), ("或以上", "或以下")),
    "time": (("or later", "or earlier"), ("或以后", "或以前")),
    "other": (("or more", "or less"), ("或以上", "或以下")),
}
# No comma comes between these and their details.
_IN_ONE_BREATH = frozenset({"cross", "block", "radial", "airway", "deviation", "vacate", "cancel_restriction"})


def say_again(action: Doubt, language: Language) -> Words:
    if action == "all":
        return Words.plain("请重复一遍" if language == "zh" else "say again")
    traits = ACTIONS[action]
    return Words.plain(f"请重复{traits.chinese}" if language == "zh" else f"say again the {traits.english}")


@cache
def _phrases_for(action: str) -> list[Phrase]:
    # A level is "initial" by its wording alone, which a command does not keep.
    return [phrase for phrase in PHRASES.values() if phrase.action == action and "when" not in phrase.fixed]


def _has_value(phrase: Phrase, fields: Fields) -> bool:
    return phrase.slot is not None and fields.get(phrase.slot.field) not in (None, [])


def _best(phrases: Iterable[Phrase], fields: Fields) -> Phrase | None:
    """The phrase that says most of the fields."""
    fitting = [each for each in phrases if each.fixed.items() <= fields.items()]
    sayable = [each for each in fitting if not each.needs_value or _has_value(each, fields)]

    def says(phrase: Phrase) -> tuple[bool, int, bool]:
        in_metric_units = phrase.slot is not None and phrase.slot.field in ("km", "m_s")
        return in_metric_units, len(phrase.fixed), _has_value(phrase, fields)

    return max(sayable, key=says, default=None)


def _words(phrase: Phrase, fields: Fields, language: Language) -> Words:
    wording = phrase.wordings[language][0]
    if "variant" in fields and phrase.action != "detail":
        name = spell(fields["variant"], language)
        before, word, after = wording.rpartition(" approach" if language == "en" else "进近")
        written, spoken = (_filled(phrase, f"{before} {letter}{word}{after}", fields, language) for letter in name)
        return Words(written.text, spoken.spoken)
    return _filled(phrase, wording, fields, language)


def _filled(phrase: Phrase, wording: str, fields: Fields, language: Language) -> Words:
    if phrase.slot and _has_value(phrase, fields):
        return phrase.slot.say(fields, language).within(wording.replace("[", "").replace("]", ""))
    return Words.plain(re.sub(r"\[.*?\]", "", wording))


def _parts(action: str, fields: Fields) -> list[Phrase]:
    """The command's own phrase; for one in parts, such as a station and its frequency, a phrase for each."""
    phrases = _phrases_for(action)
    if action not in IN_PARTS:
        return [phrase] if (phrase := _best(phrases, fields)) else []
    groups = groupby(phrases, lambda phrase: phrase.slot and phrase.slot.field)
    return list(filter(None, (_best(group, fields) for _, group in groups)))


@cache
def _details_of(action: str) -> list[Phrase]:
    return [phrase for phrase in _phrases_for("detail") if action in phrase.details and not phrase.forward]


def _details(action: str, fields: Fields, parts: list[Phrase]) -> Iterator[Phrase]:
    """A phrase for each field that the command's own have not said."""
    said = {"variant", "bound"}.union(*[phrase.fixed for phrase in parts])
    if "fix" in fields:
        said |= {"distance_nm", "km", "compass"}  # they are said with the fix
    for phrase in _details_of(action):
        if phrase.fixed.items() <= fields.items() and (phrase.slot is None or _has_value(phrase, fields)):
            says = {phrase.slot.field} if phrase.slot else set(phrase.fixed)
            if said.isdisjoint(says):
                said |= says
                yield phrase


def _bound(command: Command, language: Language) -> Words:
    english, chinese = _BOUNDS["time" if command.value is None else "level" if command.feet else "other"]
    return Words.plain((chinese if language == "zh" else english)[command.bound == "at_most"])


def _condition(part: Literal["when", "until"], fields: Fields, language: Language) -> Words:
    phrase = _best(_phrases_for(part), fields[part]) if part in fields else None
    return _words(phrase, fields[part], language) if phrase else Words.plain("")


def say(command: Command, language: Language) -> Words:
    """The standard readback of a command, with its details and conditions."""
    fields, english = command.as_dict(), language == "en"
    parts = _parts(command.action, fields)
    own = [_words(phrase, fields, language) for phrase in parts]
    details = [_words(phrase, fields, language) for phrase in _details(command.action, fields, parts)]
    if command.action in _IN_ONE_BREATH:
        own, details = own + details, []
    if command.bound and command.action != "level_limit":
        own.append(_bound(command, language))
    said = join([together(own, " " * english), *details], language)
    if not (command.when or command.until):
        return said
    whole = [_condition("when", fields, language), said, _condition("until", fields, language)]
    if not english:
        return join(whole, language)
    behind = command.action in ("line_up", "cross_runway") and command.when and command.when.event == "traffic"
    return join([together(whole, " "), Words.plain("behind" if behind else "")], language)


def read_back(
    commands: Iterable[Command], doubts: Iterable[Doubt], callsigns: Iterable[Words], language: Language
) -> str:
    """The readback of just what was understood, before any judgement."""
    parts = [say(command, language) for command in commands] + [say_again(action, language) for action in doubts]
    return join([*parts, *callsigns], language).text


def say_value(command: Command, language: Language) -> Words:
    """The command's value alone, such as FL120."""
    fields = command.as_dict()
    phrase = next(reversed(_parts(command.action, fields)), None)
    if phrase and phrase.slot and _has_value(phrase, fields):
        return phrase.slot.say(fields, language)
    return Words.plain("")


def read(text: str) -> list[Command]:
    """The commands in a standard readback without its callsign. Other words come back as a `remark`."""
    language = language_of(text)
    return assemble(items_in(tokenize(text), language), language).commands
