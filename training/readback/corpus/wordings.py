"""Reads and expands the wording files, in the folders en and zh.

$name:                    starts a rule; each line below it is one alternative
@kind 5 tower ground:0.3  starts a kind of clause, with its weight and the positions that use it, each with a factor
                          (by default, all); `side=left,right` repeats its lines with `{side}` replaced
3* ...   us:3* ...        an alternative's weight, and the only style that uses it
(a|b)   [a]   [a|b]       a choice; half the time nothing
_   ,                     nothing; a pause
<climb:level>             a `level` value, read back in the phrase `climb`
<:level>                  a value that is only mentioned
<land=words>              words that call for the phrase `land`, which has no value
<name/words>              words of the kind `name`, which is one of
                            a part of a transmission: courtesy, debris, information, withdrawn, broadcast
                            a topic: a phrase for a question, for traffic, or for a remark
                            a phrase whose value is these words
$name: kind   as=kind     the same for all of a rule, or for all of a kind of clause

What is left of a clause is an instruction if any of it calls for a phrase, and otherwise a remark.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from agent.phraseology.table import PHRASES
from agent.phraseology.words import Language
from agent.readback.heads import part_of
from agent.readback.layout import Part

POSITIONS = {"approach": 42, "area": 23, "tower": 17, "ground": 11, "delivery": 4, "alone": 3}


@dataclass(eq=False)
class Mark:
    """Shared by the words that give one phrase of the readback."""

    phrase: str
    kind: str | None  # of its value; None when the words only call for the phrase


class Word(NamedTuple):
    text: str
    mark: Mark | None = None
    mention: bool = False  # part of a value or name, so no word of the phraseology
    part: Part | None = None  # None until its clause is whole
    topic: str | None = None


class Choice(NamedTuple):
    options: list[list["Node"]]


class Value(NamedTuple):
    phrase: str
    kind: str


class CueWords(NamedTuple):
    phrase: str
    words: Choice


class Labelled(NamedTuple):
    name: str
    words: Choice


Node = str | Choice | Value | CueWords | Labelled


class Alternative(NamedTuple):
    weight: float
    style: str | None
    nodes: list[Node]


@dataclass(eq=False)
class Rule:
    kind: str
    label: str | None = None
    weights: dict[str, float] = field(default_factory=dict)  # by position
    alternatives: list[Alternative] = field(default_factory=list)


_LEXEME = re.compile(r"<\w*:\w+>|<\w+[=/]|\$\w+|[()\[\]|>]|[^\s()\[\]|<>$]+", re.ASCII)
_PARTS = {part.name.lower(): part for part in Part}


def labelled(words: list[Word], name: str) -> list[Word]:
    """Only a question keeps the phrases inside it, as what it asks about."""
    if name in _PARTS:
        topic = {"information": "roger", "remark": "remark"}.get(name)
        return [word._replace(mark=None, part=_PARTS[name], topic=topic) for word in words]
    part = part_of(PHRASES[name])
    if part == Part.INSTRUCTION:
        mark = Mark(name, "words")
        return [word._replace(mark=mark, part=None, topic=None) for word in words]
    if part == Part.QUESTION:
        return [word if word.part == part else word._replace(part=part, topic=name) for word in words]
    return [word._replace(mark=None, part=part, topic=name) for word in words]


def as_clause(words: list[Word]) -> list[Word]:
    """With a part for each word that has none yet. A pause between two parts belongs to neither."""
    ordered = any(word.mark and word.part is None for word in words)
    part, topic = (Part.INSTRUCTION, None) if ordered else (Part.REMARK, "remark")
    whole = [word._replace(part=part, topic=topic) if word.part is None else word for word in words]
    for at, word in enumerate(whole):
        if word.text == ",":
            inside = 0 < at < len(whole) - 1 and whole[at - 1].part == whole[at + 1].part
            whole[at] = whole[at - 1]._replace(text=",", mark=word.mark) if inside else Word(",", part=Part.COURTESY)
    return whole


def _choice(lexemes: Iterator[str]) -> Choice:
    """Parses up to the bracket that closes the choice."""
    options: list[list[Node]] = [[]]
    for lexeme in lexemes:
        if lexeme in ")]>":
            break
        if lexeme == "|":
            options.append([])
        elif lexeme == "(":
            options[-1].append(_choice(lexemes))
        elif lexeme == "[":
            options[-1].append(Choice([[_choice(lexemes)], []]))
        elif lexeme.startswith("<"):
            name, _, kind = lexeme.strip("<>=/").partition(":")
            if name and name not in PHRASES and not (name in _PARTS and lexeme.endswith("/")):
                raise ValueError(f"no standard phrase is called {name}")
            node = Labelled if lexeme.endswith("/") else CueWords
            options[-1].append(Value(name, kind) if kind else node(name, _choice(lexemes)))
        elif lexeme != "_":
            options[-1].append(lexeme)
    return Choice(options)


class Wordings:
    def __init__(self, text: str) -> None:
        self.rules: dict[str, Rule] = {}
        self.clauses: list[Rule] = []
        self.words: set[str] = set()
        for block in re.split(r"^(?=@|\$\w+:(?: \w+)?$)", text, flags=re.MULTILINE | re.ASCII)[1:]:
            self._add(*(line for line in block.splitlines() if line and not line.startswith("#")))

    def _add(self, header: str, *lines: str) -> None:
        name, *settings = header.split()
        rule = Rule(name[1:].removesuffix(":"))
        if name.startswith("$"):
            self.rules[name.removesuffix(":")], rule.label = rule, next(iter(settings), None)
        else:
            self.clauses.append(rule)
            positions = [each for each in settings[1:] if "=" not in each] or [
                each for each in POSITIONS if each != "alone"
            ]
            for position, _, factor in (each.partition(":") for each in positions):
                rule.weights[position] = float(settings[0]) * float(factor or 1)
        for variable, values in (setting.split("=") for setting in settings if "=" in setting):
            if variable == "as":
                rule.label = values
            else:
                lines = tuple(line.replace(f"{{{variable}}}", value) for line in lines for value in values.split(","))
        for line in lines:
            style, weight, body = re.findall(r"^(?:(?:(\w+):)?([\d.]+)\* )?(.*)", line)[0]
            lexemes = _LEXEME.findall(body)
            self.words.update(lexeme for lexeme in lexemes if lexeme[0] not in "<$")
            rule.alternatives.append(Alternative(float(weight or 1), style or None, [_choice(iter(lexemes))]))


@cache
def wordings(language: Language) -> Wordings:
    files = sorted(Path(__file__).with_name(language).glob("*.txt"))
    return Wordings("\n".join(file.read_text(encoding="utf-8") for file in files))


@dataclass
class Expander:
    """Turns rules into words. `value` words one value of a kind; a word of it that starts with ~ is not read back."""

    wordings: Wordings
    random: Random
    style: str
    value: Callable[[str], str]

    def rule(self, rule: Rule | str) -> list[Word]:
        rule = self.wordings.rules[rule] if isinstance(rule, str) else rule
        usable = [option for option in rule.alternatives if option.style in (None, self.style)]
        words = self.nodes(self.random.choices(usable, [option.weight for option in usable])[0].nodes)
        return labelled(words, rule.label) if rule.label else words

    def nodes(self, nodes: list[Node]) -> list[Word]:
        words: list[Word] = []
        for node in nodes:
            if isinstance(node, str):
                words += self.rule(node) if node.startswith("$") else [Word(node)]
            elif isinstance(node, Choice):
                words += self.nodes(self.random.choice(node.options))
            elif isinstance(node, CueWords):
                first, *rest = self.nodes([node.words])
                words += [first._replace(mark=Mark(node.phrase, None)), *rest]
            elif isinstance(node, Labelled):
                words += labelled(self.nodes([node.words]), node.name)
            else:
                words += self.valued(node)
        return words

    def valued(self, node: Value) -> list[Word]:
        mark = Mark(node.phrase, node.kind) if node.phrase else None
        if node.kind == "station":  # worded by a rule, not drawn
            return [word._replace(mark=mark) for word in self.rule("$station")]
        said = self.value(node.kind).split()
        return [Word(word.lstrip("~"), None if word.startswith("~") else mark, mention=True) for word in said]
