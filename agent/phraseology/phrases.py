"""Commands as standard readback phraseology, and standard phraseology as commands."""

import re
from collections.abc import Iterable
from functools import cache

from agent.phraseology.grammar import Doubt, assemble
from agent.phraseology.reader import items_in
from agent.phraseology.slots import Fields
from agent.phraseology.table import IN_PARTS, PHRASES, Phrase
from agent.phraseology.tokens import language_of, tokenize
from agent.phraseology.words import Language, Words, join
from bridge.aviation.actions import ACTIONS
from bridge.aviation.commands import Command


def say_again(action: Doubt, language: Language) -> Words:
    if action == "all":
        return Words.plain("请重复一遍" if language == "zh" else "say again")
    traits = ACTIONS[action]
    return Words.plain(f"请重复{traits.chinese}" if language == "zh" else f"say again the {traits.english}")


@cache
def _phrases_for(action: str) -> list[Phrase]:
    return [phrase for phrase in PHRASES.values() if phrase.action == action]


def _fits(phrase: Phrase, fields: Fields) -> bool:
    # A level is "initial" by its wording alone, which a command does not keep.
    return "when" not in phrase.fixed and all(fields.get(name) == value for name, value in phrase.fixed.items())


def _has_value(phrase: Phrase, fields: Fields) -> bool:
    return phrase.slot is not None and fields.get(phrase.slot.field) not in (None, [])


def _best(action: str, fields: Fields) -> Phrase | None:
    fitting = (phrase for phrase in _phrases_for(action) if _fits(phrase, fields))
    sayable = [phrase for phrase in fitting if _has_value(phrase, fields) or not phrase.needs_value]
    return max(sayable, key=lambda phrase: len(phrase.fixed), default=None)


def _words(phrase: Phrase | None, fields: Fields, language: Language) -> Words:
    if phrase is None:
        return Words.plain("")
    wording = phrase.wordings[language][0]
    if phrase.slot and _has_value(phrase, fields):
        return phrase.slot.say(fields, language).within(re.sub(r"[\[\]]", "", wording))
    return Words.plain(re.sub(r"\[.*?\]", "", wording))


def _parts(action: str, fields: Fields) -> list[Phrase | None]:
    if action not in IN_PARTS:
        return [_best(action, fields)]
    head, *others = _phrases_for(action)
    said = [phrase for phrase in others if _fits(phrase, fields) and _has_value(phrase, fields)]
    return [head, max(said, key=lambda phrase: len(phrase.fixed), default=None)]


def say(command: Command, language: Language) -> Words:
    """The standard readback of a command, with its conditions. It is empty for an action that has no phrase."""
    fields = command.model_dump()
    parts = [_words(phrase, fields, language) for phrase in _parts(command.action, fields)]
    if command.bound:
        bound = _words(PHRASES[command.bound], fields, language)
        if command.feet is not None and language == "en":
            bound = Words.plain("or above" if command.bound == "at_least" else "or below")
        parts.append(bound)
    gap = "" if language == "zh" else " "
    said = [Words(*(gap.join(form for form in forms if form) for forms in zip(*parts, strict=True)))]
    if command.fix and command.action == "level":
        said.append(_words(PHRASES["by_fix"], fields, language))
    if command.when:
        said.insert(0, _words(_best("when", fields["when"]), fields["when"], language))
    if command.until:
        said.append(_words(_best("until", fields["until"]), fields["until"], language))
    return Words(*(" ".join(filter(None, forms)) for forms in zip(*said, strict=True))) if gap else join(said, language)


def read_back(
    commands: Iterable[Command], doubts: Iterable[Doubt], callsigns: Iterable[Words], language: Language
) -> str:
    """The readback of just what was understood, before any judgement."""
    parts = [say(command, language) for command in commands] + [say_again(action, language) for action in doubts]
    return join([*parts, *callsigns], language).text


def say_value(command: Command, language: Language) -> Words:
    """The command's value alone, such as FL120."""
    fields = command.model_dump()
    phrase = next((part for part in reversed(_parts(command.action, fields)) if part), None)
    return (
        phrase.slot.say(fields, language) if phrase and phrase.slot and _has_value(phrase, fields) else Words.plain("")
    )


def read(text: str) -> list[Command]:
    """The commands in a standard readback without its callsign. Other words come back as a `remark`."""
    language = language_of(text)
    return assemble(items_in(tokenize(text), language), language).commands
