"""Splits radio text into tokens, and gives each the symbol that it stands for inside a value.

Digits are single tokens, because only the context shows where one number ends and the next begins.
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from string import ascii_letters, ascii_uppercase, digits
from typing import NamedTuple

import opencc

from agent.phraseology.words import Language

ALPHABET = dict(
    zip(
        ascii_uppercase,
        re.findall(
            r"\S+",
            "alpha bravo charlie delta echo foxtrot golf hotel india juliett kilo lima mike november oscar papa quebec"
            " romeo sierra tango uniform victor whiskey x-ray yankee zulu",
        ),
        strict=True,
    )
)
UNITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TEENS = ("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
RADIO_DIGITS_ZH = "洞幺两三四五六拐八九"
COUNTING_DIGITS_ZH = "零一二三四五六七八九"

# "ty" is the tens of "twenty" and 二十; "myriad" is 万.
SYMBOLS = (*digits, *ascii_uppercase, ".", "ty", "hundred", "thousand", "myriad", "FL", "ft", "qnh", "standard")


FILLERS = frozenset({"ah", "uh", "um", "er", "erm", "呃", "啊", "嗯"})


class Form(IntEnum):
    """How a token stood in the text. The network takes it as the token type."""

    WORD = 0
    TYPED = 1  # a numeral or a lone letter
    JOINED = 2  # the same, with no space before it
    COUNTED = 3  # a digit of "twelve", or an everyday Chinese digit such as 一
    CAPITALS = 4
    FIX = 5  # names one of the aircraft's fixes
    READBACK = 6
    LISTED = 7  # part of a flight number that is in the traffic
    # Of the start token, where the sender has said how the text was made:
    FROM_A_KEYBOARD = 8
    FROM_A_RECOGNISER = 9


class Token(NamedTuple):
    word: str  # as it stood
    key: str  # in the network's vocabulary
    symbol: str | None
    form: Form
    start: int
    sound: str = ""  # the word of the phraseology that it sounds most like
    mark: Form | None = None  # what the traffic says of it

    def marked(self, mark: Form) -> "Token":
        return Token(self.word, self.key, self.symbol, self.form, self.start, self.sound, mark)

    @property
    def exact(self) -> bool:
        """It is its symbol, and does not merely sound like it, as "to" and 要 do."""
        return self.key == self.symbol

    @property
    def is_digit(self) -> bool:
        return self.key == self.symbol and self.key.isdigit()

    @property
    def is_letter(self) -> bool:
        return self.key in ALPHABET and self.key == self.symbol


def _by_word(table: dict[str, str]) -> dict[str, str]:
    return {word: symbol for symbol, words in table.items() for word in words.split()}


# Words that are their symbol and nothing else.
EXACT = (
    {word: str(digit) for digit, word in enumerate(UNITS)}
    | {char: str(digit) for digit, char in enumerate(RADIO_DIGITS_ZH)}
    | {word.replace("-", ""): letter for letter, word in ALPHABET.items()}
    | _by_word({"3": "tree", "4": "fower", "5": "fife", "9": "niner", "A": "alfa", "J": "juliet", "W": "whisky"})
    | _by_word(
        {".": "point decimal 点", "ty": "十", "hundred": "hundred 百", "thousand": "thousand 千", "myriad": "万"}
    )
)
# Words with a meaning of their own that also stand for a symbol, some of them only by their sound.
READINGS = _by_word(
    {
        "L": "left lift 左",
        "R": "right write rite at 右 又",
        "C": "center centre central sinner 中",
        "M": "meters metres meter metre 米",
        "FL": "fl level 高度层",
        "ft": "ft feet foot 英尺",
        "qnh": "修正海压 修压 海压",
        "standard": "标准气压 标压",
        "0": "oh zer zeros zeero 动 冻 栋 〇",
        "thousand": "thousands thousandth",
        "1": "won and 要 妖 腰 么 夭 邀",
        "2": "to too do 俩 辆 亮",
        "3": "free 伞 山",
        "4": "for fore 寺",
        "5": "fine 午 舞",
        "6": "sex 溜 流 留",
        "7": "怪 乖",
        "8": "ate 巴",
        "9": "non nein 酒 久 勾",
    }
)
_SPELLINGS = _by_word(
    {"forty": "fourty", "runway": "rwy", "taxiway": "twy", "localizer": "localiser", "knots": "kts kt"}
)
_SHORT_WORDS = frozenset({"fl", "ft", "kt", "to", "at", "on", "of", "or", "up", "in", "is", "by", "no", "go", "ok"})

_JOINING = frozenset(f"{ascii_letters}{digits}.")
_HAN = re.compile("[\u4e00-\u9fff]")
_TOKEN = re.compile(
    r"(?P<word>\b(?:i[ .-]l[ .-]s|q n h|d m e|v o r|x[ -]ray|r[ -]nav|take[ -]off)\b|[a-z]+(?:'[a-z]+)?)"
    r"|(?P<minus>(?<![^ \u4e00-\u9fff])-(?=[0-9]))"
    r"|(?P<time>(?<![a-z0-9.])(?:[01]?[0-9]|2[0-3]):[0-5][0-9](?!\.?[0-9]))"
    r"|(?P<numeral>[0-9]|\.(?=[0-9]))"
    r"|(?P<han>修正海压|标准气压|高度层|修压|海压|标压|英尺|[\u4e00-\u9fff〇])"
    r"|(?P<thousands>(?<=[0-9]),(?=[0-9]00(?![0-9]))(?<![0-9]{3},))"
    r"|(?P<pause>[,.;:!?。、][,.;:!?。、 ]*(?<![.])|[.])",
    re.IGNORECASE | re.ASCII,
)


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def language_of(text: str) -> Language:
    return "zh" if _HAN.search(text) else "en"


@lru_cache(maxsize=16_384)
def _is_printed(char: str) -> bool:
    return unicodedata.category(char) not in ("Mn", "Cc", "Cs") or char.isspace()


def normalise(text: str) -> str:
    """Half-width, simplified and without accents."""
    if text.isascii():
        return text
    # The Chinese comma never separates thousands, so it must not become one that could.
    decomposed = unicodedata.normalize("NFKD", text.replace("，", ";").replace("’", "'"))
    plain = "".join(filter(_is_printed, decomposed))
    return str(_simplifier().convert(plain)) if _HAN.search(plain) else plain


def tokenize(text: str) -> list[Token]:
    text = normalise(text)
    tokens: list[Token] = []
    last = ""  # the last token's key
    for match in _TOKEN.finditer(text):
        word, start, kind = match[0], match.start(), match.lastgroup
        if kind == "thousands" or (kind == "pause" and last in ("", ",")):
            continue
        if last == "ty" and word.lower() in TEENS + TENS:  # "eighty ten" is 8010, not 81 and 0
            tokens[-1], last = tokens[-1]._replace(key="0", symbol="0"), "0"
        if (last.isdigit() or last == "ty") and word.lower() == "oh":
            word = "zero"
        for each in _tokens_of(kind, word, start > 0 and text[start - 1] in _JOINING):
            tokens.append(Token(each.word, last := each.key, each.symbol, each.form, start + each.start))
    return tokens[:-1] if last == "," else tokens


def _clock_time(word: str) -> tuple[Token, ...]:
    """9:35 has the four digits of 0935. The colon stays in the word of the third."""
    time, padding = word.zfill(5), 5 - len(word)
    parts = (0, time[0], Form.TYPED), (1, time[1], Form.JOINED), (2, time[2:4], Form.JOINED), (4, time[4], Form.JOINED)
    return tuple(Token(part, part[-1], part[-1], form, max(at - padding, 0)) for at, part, form in parts)


def is_clock_time(tokens: Sequence[Token]) -> bool:
    """Whether a value was written with a colon."""
    return len(tokens) > 3 and tokens[-2].word.startswith(":")


@lru_cache(maxsize=16_384)
def _tokens_of(kind: str | None, word: str, joined: bool) -> tuple[Token, ...]:
    """As if the word began the text."""
    typed = Form.JOINED if joined else Form.TYPED
    if kind == "numeral":
        return (Token(word, word, word, typed, 0),)
    if kind == "time":
        return _clock_time(word)
    if kind == "minus":
        return (Token(word, "minus", None, Form.WORD, 0),)
    if kind == "pause":
        return (Token(",", ",", None, Form.WORD, 0),)
    key = re.sub(r"[ .'-]", "", word.lower())
    key = _SPELLINGS.get(key, key)
    if key in EXACT:
        return (Token(word, EXACT[key], EXACT[key], Form.WORD, 0),)
    if key in COUNTING_DIGITS_ZH:
        digit = str(COUNTING_DIGITS_ZH.index(key))
        return (Token(word, digit, digit, Form.COUNTED, 0),)
    if key in TEENS:
        unit = str(TEENS.index(key))
        return Token(word, "1", "1", Form.COUNTED, 0), Token("", unit, unit, Form.COUNTED, 0)
    if key in TENS:
        tens = str(TENS.index(key))
        return Token(word, tens, tens, Form.WORD, 0), Token("", "ty", "ty", Form.WORD, 0)
    if word.isascii() and (len(word) == 1 or (len(word) == 2 and word.isupper() and key not in _SHORT_WORDS)):
        forms = (typed, Form.JOINED)
        return tuple(Token(char, char.upper(), char.upper(), forms[at], at) for at, char in enumerate(word))
    return (Token(word, key, READINGS.get(key), Form.CAPITALS if word.isupper() else Form.WORD, 0),)
