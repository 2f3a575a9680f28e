"""Reads and expands the wording files, en.txt and zh.txt.

$name:                    starts a rule; each line below it is one alternative
@kind 5 tower ground:0.3  starts a kind of clause, with its weight and the positions that use it, each with a factor;
                          `side=left,right` repeats its lines with `{side}` replaced
3* ...   us:3* ...        an alternative's weight, and the only style that uses it
(a|b)   [a]   [a|b]       a choice; half the time nothing
_   ,                     nothing; a pause
<climb:level>             a `level` value, read back in the phrase `climb`
<:level>                  a value that is only mentioned
<land=words>              words that call for the phrase `land`, which has no value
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


@dataclass(eq=False)
class Mark:
    """Shared by the words that give one phrase of the readback."""

    phrase: str
    kind: str | None  # of its value; None when the words only call for the phrase


class Word(NamedTuple):
    text: str
    mark: Mark | None = None
    mention: bool = False  # part of a value or name, so no word of the phraseology


class Choice(NamedTuple):
    options: list[list["Node"]]


class Value(NamedTuple):
    phrase: str
    kind: str


class CueWords(NamedTuple):
    phrase: str
    words: Choice


Node = str | Choice | Value | CueWords


class Alternative(NamedTuple):
    weight: float
    style: str | None
    nodes: list[Node]


@dataclass
class Rule:
    kind: str
    weights: dict[str, float] = field(default_factory=dict)  # by position
    alternatives: list[Alternative] = field(default_factory=list)


_LEXEME = re.compile(r"<\w*:\w+>|<\w+=|\$\w+|[()\[\]|>]|[^\s()\[\]|<>$]+", re.ASCII)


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
            phrase, _, kind = lexeme.strip("<>=").partition(":")
            if phrase and phrase not in PHRASES:
                raise ValueError(f"no standard phrase is called {phrase}")
            options[-1].append(Value(phrase, kind) if kind else CueWords(phrase, _choice(lexemes)))
        elif lexeme != "_":
            options[-1].append(lexeme)
    return Choice(options)


class Wordings:
    def __init__(self, text: str) -> None:
        self.rules: dict[str, Rule] = {}
        self.clauses: list[Rule] = []
        self.words: set[str] = set()
        for block in re.split(r"^(?=@|\$\w+:$)", text, flags=re.MULTILINE | re.ASCII)[1:]:
            self._add(*(line for line in block.splitlines() if line and not line.startswith("#")))

    def _add(self, header: str, *lines: str) -> None:
        name, *settings = header.removesuffix(":").split()
        rule = Rule(name[1:])
        if name.startswith("$"):
            self.rules[name] = rule
        else:
            self.clauses.append(rule)
        for setting in settings[1:]:
            if "=" in setting:
                variable, values = setting.split("=")
                lines = tuple(line.replace(f"{{{variable}}}", value) for line in lines for value in values.split(","))
            else:
                position, _, factor = setting.partition(":")
                rule.weights[position] = float(settings[0]) * float(factor or 1)
        for line in lines:
            style, weight, body = re.findall(r"^(?:(?:(\w+):)?([\d.]+)\* )?(.*)", line)[0]
            lexemes = _LEXEME.findall(body)
            self.words.update(lexeme for lexeme in lexemes if lexeme[0] not in "<$")
            rule.alternatives.append(Alternative(float(weight or 1), style or None, [_choice(iter(lexemes))]))


@cache
def wordings(language: Language) -> Wordings:
    return Wordings(Path(__file__).with_name(f"{language}.txt").read_text(encoding="utf-8"))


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
        return self.nodes(self.random.choices(usable, [option.weight for option in usable])[0].nodes)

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
            else:
                words += self.valued(node)
        return words

    def valued(self, node: Value) -> list[Word]:
        mark = Mark(node.phrase, node.kind) if node.phrase else None
        if node.kind == "station":  # worded by a rule, not drawn
            return [word._replace(mark=mark) for word in self.rule("$station")]
        said = self.value(node.kind).split()
        return [Word(word.lstrip("~"), None if word.startswith("~") else mark, mention=True) for word in said]
