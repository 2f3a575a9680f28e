"""Whether the words that the network gives for a SID or a STAR can be its name."""

from itertools import takewhile

from agent.phraseology.grammar import Item, fields_of
from agent.phraseology.words import Language
from agent.readback.heard import Transmission
from bridge.aviation.procedures import procedure_named

_AROUND_A_NAME = frozenset({"via", "the", "number", "arrival", "departure"})
_SHORTEST_WORD = 3  # letters. A shorter name is spelled out, so a recogniser's word of two is a scrap of another


def with_its_name(procedure: Item, transmission: Transmission, language: Language) -> Item:
    """In doubt where no name comes before its number, unless the chart has one that goes by just these words."""
    procedure = procedure._replace(tokens=[token for token in procedure.tokens if token.key not in _AROUND_A_NAME])
    if not procedure.tokens:
        return procedure
    name = list(takewhile(lambda token: not token.is_digit, procedure.tokens))
    written = "".join(token.word for token in name)
    scrap = len(written) < _SHORTEST_WORD and written.isascii() and written.islower() and transmission.source != "typed"
    if name and not scrap:
        return procedure
    chart, said = transmission.chart, (fields_of(procedure, language) or {}).get("value", "")
    return procedure if chart and procedure_named(said, chart.sids | chart.stars) else procedure._replace(doubtful=True)
