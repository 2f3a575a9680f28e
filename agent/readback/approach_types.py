"""Whether the type of approach that the network gives was said. It knows only some, and takes any for the nearest."""

from collections.abc import Sequence

from agent.phraseology.grammar import Item
from agent.phraseology.sounds import likeness
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Token

# As they are written, and as letters sound to a recogniser.
_NAMES = {
    "ILS": ("ils", "eyeeles", "盲降", "仪表"),
    "RNAV": ("rnav", "arnav", "gps", "gnss", "区域导航"),
    "RNP": ("rnp", "arenpee"),
    "GLS": ("gls", "geeeles"),
    "VOR": ("vor", "veeohar"),
    "NDB": ("ndb", "endeebee"),
    "localizer": ("localizer", "loc", "llz", "航向道"),
    "visual": ("visual", "目视"),
}
_NOT_FLOWN = ("lda", "mls", "par", "sdf", "sra", "tacan", "surveillance")
_EVERY_NAME = (*_NOT_FLOWN, *(name for names in _NAMES.values() for name in names))
# The localizer is spoken of in other approaches too.
_TELLING = frozenset(_EVERY_NAME).difference(_NAMES["localizer"])
_AROUND_A_NAME = frozenset({"cleared", "expect", "approach", "runway", *"可以预计进近跑"})
_LONGEST = 4  # tokens in a name
_ALIKE = 0.6


def _likeness(said: str, names: Sequence[str]) -> float:
    return max((likeness(said, name) for name in names if name.isascii() == said.isascii()), default=0.0)


def as_named(approach: Item, tokens: Sequence[Token]) -> Item:
    """In doubt where another type is named. With no type where no words are more like its name than like any other."""
    keys = [" " if token.key in _AROUND_A_NAME else token.key.lower() for token in tokens]
    stretches = {"".join(keys[at : at + size]) for size in range(1, _LONGEST + 1) for at in range(len(keys))}
    names = _NAMES.get(approach.phrase.fixed.get("type", ""), ())
    if not stretches.isdisjoint(names):
        return approach
    if not stretches.isdisjoint(_TELLING if names else _NOT_FLOWN):
        return approach._replace(doubtful=True)
    garbled = (said for said in stretches if said.isalpha())
    if any((alike := _likeness(said, names)) >= _ALIKE and alike >= _likeness(said, _EVERY_NAME) for said in garbled):
        return approach
    return approach._replace(phrase=PHRASES[approach.phrase.action])
