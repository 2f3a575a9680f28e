"""Values that are words: names of fixes, points of the compass, and whatever is repeated as it was said."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any, get_args

from agent.phraseology.numbers import digits_of, quantity, speak, spell
from agent.phraseology.tokens import FILLERS, Form, Token, language_of
from agent.phraseology.words import Language, Words, join
from bridge.aviation.commands import Compass

Fields = dict[str, Any]
Tokens = Sequence[Token]

_COMPASS_ZH = dict(zip(get_args(Compass), ("北", "东北", "东", "东南", "南", "西南", "西", "西北"), strict=True))
_COMPASS = {name.replace("-", ""): name for name in _COMPASS_ZH} | {said: name for name, said in _COMPASS_ZH.items()}
_UNITS_ZH = tuple("海公分号度米节")


def _written(run: Tokens, after: str, language: Language) -> str | None:
    """Spoken digits and letters as they are written. None for a word such as "one" or the 一 of 一下."""
    if any(token.is_letter for token in run) and not any(token.is_digit for token in run):
        return None
    if len(run) == 1 and run[0].form not in (Form.TYPED, Form.JOINED):
        everyday = run[0].word not in "洞幺拐" and not after.startswith(_UNITS_ZH)
        if everyday if language == "zh" else run[0].word.lower() == "one":
            return None
    written = ""
    for is_letter, part in groupby(run, lambda token: token.is_letter):
        keys = [token.key for token in part]
        if (more := "".join(keys) if is_letter else digits_of(keys, language)) is None:
            return None
        written += more
    return written


def _runs(tokens: Tokens) -> list[list[Token]]:
    """Each word alone, and together the tokens of each number or designator."""
    runs: list[list[Token]] = []
    for token in tokens:
        spaced = token.form == Form.TYPED and token.key != "."
        if runs and token.exact and runs[-1][-1].exact and not (spaced and runs[-1][-1].word.isascii()):
            runs[-1].append(token)
        else:
            runs.append([token])
    return runs


def read_words(tokens: Tokens, language: Language) -> Fields | None:
    """The words as they were said, with numbers in digits."""
    runs, text = _runs([token for token in tokens if token.key not in FILLERS]), ""
    for run, following in zip(runs, [*runs[1:], ()], strict=False):
        number = _written(run, following[0].word if following else "", language) if run[0].exact else None
        pieces = [(number, run[0].form)] if number else [(token.word, token.form) for token in run if token.word]
        for word, form in pieces:
            if word == ",":
                text += "，" if language == "zh" else ","
            else:
                text += " " * (text[-1:].isascii() and word.isascii() and form != Form.JOINED) + word
    return {"value": text} if (text := text.strip(" ,，")) else None


def say_words(fields: Fields, language: Language) -> Words:
    return speak(fields["value"], language)


def read_fix(tokens: Tokens, language: Language) -> Fields | None:
    """Spelled letters and digits become the name; a Chinese place name stays as it is."""
    said = [token for token in tokens if token.key != ","]
    if any(not token.word.isascii() and not token.exact for token in said):
        return {"value": "".join(token.word for token in said)}
    name = "".join(token.key if token.exact and len(said) > 1 else token.word for token in said)
    return {"value": name.upper()} if name else None


def say_fix(fields: Fields, language: Language) -> Words:
    """In English it is written by its identifier, and spoken by its name where it has one."""
    fix, name = str(fields["value"]), fields.get("name")
    words = spell(fix, language) if len(fix) <= 3 and fix.isascii() else speak(fix, language)
    if name and language_of(name) == language:
        words = Words(name if language == "zh" else fix, speak(name, language).spoken)
    if not fields.get("distance_nm"):
        return words
    chinese, in_km = language == "zh", bool(fields.get("km"))
    length = quantity(round(fields["km"] if in_km else fields["distance_nm"]), language)
    length = length.within(("{}海里", "{}公里")[in_km] if chinese else ("{} miles", "{} kilometres")[in_km])
    if chinese:
        side = {"before": "前", "after": "后"}.get(fields.get("relation", ""), "")
        side = f"以{_COMPASS_ZH[fields['compass']]}" if fields.get("compass") else side
        return Words(*(place + side + far for place, far in zip(words, length, strict=True)))
    side = f"{fields['compass']} of" if fields.get("compass") else fields.get("relation", "from")
    return Words(*(f"{far} {side} {place}" for place, far in zip(words, length, strict=True)))


def read_fixes(tokens: Tokens, language: Language) -> Fields | None:
    fix = read_fix(tokens, language)
    return fix and {"value": [fix["value"]]}


def say_fixes(fields: Fields, language: Language) -> Words:
    return join([say_fix({"value": fix}, language) for fix in fields["value"]], language)


def read_compass(tokens: Tokens, language: Language) -> Fields | None:
    point = _COMPASS.get(re.sub(r"\W", "", "".join(token.word for token in tokens).lower()))
    return {"value": point} if point else None


def say_compass(fields: Fields, language: Language) -> Words:
    return Words.plain(_COMPASS_ZH[fields["value"]] if language == "zh" else fields["value"])
