"""What a controller does to a value: corrects it, repeats it, denies another, or breaks off before it."""

from agent.phraseology.table import PHRASES
from training.readback.corpus.wordings import Expander, Mark, Rule, Value, Word, labelled

_ASKED_FOR = ("level", "heading", "knots", "squawk", "hpa", "inches", "fix", "rate", "mach", "frequency", "runway")
_COMMA = Word(",")


def _said_again(words: list[Word]) -> list[Word]:
    """The same words, giving their phrases a second time."""
    marks = {word.mark: Mark(word.mark.phrase, word.mark.kind) for word in words if word.mark}
    return [word._replace(mark=marks[word.mark]) if word.mark else word for word in words]


def _actions(words: list[Word]) -> set[str]:
    return {PHRASES[word.mark.phrase].action for word in words if word.mark}


def with_a_slip(words: list[Word], rule: Rule, expand: Expander, noise: float, last: bool) -> list[Word]:
    """Most clauses come back as they were."""
    random, draw = expand.random, expand.random.random()
    if draw < 0.018:  # an instruction that is given up for this one
        other = random.choice(
            [each for each in expand.wordings.clauses if each.weights.keys() & rule.weights.keys() and not each.label]
        )
        begun = expand.rule(other)
        if draw > 0.012 and _COMMA not in begun:
            return [*labelled([*begun, _COMMA, *expand.rule("$never_mind")], "withdrawn"), _COMMA, *words]
        begun = begun[: random.randint(1, 3)]
        begun = begun[: next((at for at, word in enumerate(begun) if word.mention or word.text == ","), None)]
        return (
            [*labelled([*begun, _COMMA, *expand.rule("$correction")], "withdrawn"), _COMMA, *words] if begun else words
        )
    marks = [
        word.mark for word in words if word.mark and not word.part and word.mark.kind not in (None, "station", "words")
    ]
    if not marks:
        return words
    mark = random.choice(list(dict.fromkeys(marks)))
    places = [at for at, word in enumerate(words) if word.mark is mark]
    before, value, after = words[: places[0]], words[places[0] : places[-1] + 1], words[places[-1] + 1 :]
    correction = [_COMMA, *expand.rule("$correction"), *[_COMMA] * (random.random() < 0.5)]
    wrong, plain = expand.valued(Value("", str(mark.kind))), mark.kind in _ASKED_FOR and len(set(marks)) == 1
    if draw < 0.043:
        wrong = wrong[: random.randint(1, len(wrong))] if random.random() < 0.3 else wrong
        return [*before, *labelled(wrong + correction, "withdrawn"), *value, *after]
    if draw < 0.066 and len(_actions(words)) == 1:
        begun = expand.rule(rule)
        begun = begun if _actions(begun) == _actions(words) else [*before, *wrong]
        return [*labelled(begun + correction, "withdrawn"), *words]
    if not plain:
        return words
    if draw > 0.98:  # said twice: for emphasis, or with other digits, which the pilot must notice
        second = _said_again(value) if random.random() < 0.7 else expand.valued(Value(mark.phrase, str(mark.kind)))
        lead = [word._replace(mark=None) for word in before] * (random.random() < 0.5)
        return [*before, *value, _COMMA, *expand.rule("$again"), *lead, *second, *after]
    if draw > 0.974 and noise < 0.1:  # after the value that it is not
        return [
            *labelled([*expand.rule("$not"), *before * (random.random() < 0.5), *wrong], "withdrawn"),
            _COMMA,
            *words,
        ]
    if draw > 0.96:  # or before it
        return [*words, _COMMA, *labelled([*expand.rule("$not"), *wrong], "withdrawn")]
    bare = len("".join(word.text for word in before)) > 1 and not any(word.mark or word.part for word in before)
    if draw < 0.078 and bare and (last or random.random() < 0.3) and PHRASES[mark.phrase].needs_value:
        return [*before[:-1], before[-1]._replace(mark=Mark(mark.phrase, None))]
    if mark.kind in ("knots", "heading") and len(value) == 3 and value[-1].text == "zero" and random.random() < noise:
        return _with_a_stray_digit(before, value, after, expand)
    return words


def _with_a_stray_digit(before: list[Word], value: list[Word], after: list[Word], expand: Expander) -> list[Word]:
    """A recogniser hears "to" as two, doubles a digit, makes a number of the next word, or mishears the last zero."""
    random, mark = expand.random, value[0].mark
    assert mark
    stray = Word(random.choice(["two", "two", "one", value[0].text]), mention=True)
    tail = Word(random.choice(["two", "four", "nine", "ten", "seven"]), mention=True)
    if mark.kind == "knots" and random.random() < 0.5:  # no speed is given as 182, so the pilot asks
        first = value[0]._replace(mark=Mark(mark.phrase, None))
        return [
            *before,
            first,
            value[1]._replace(mark=None),
            Word(random.choice(["two", "three", "nine", "seven"]), mention=True),
            *after,
        ]
    return [*before, stray, *value, *after] if random.random() < 0.6 else [*before, *value, tail, *after]
