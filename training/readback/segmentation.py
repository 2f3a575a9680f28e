"""Cuts readbacks into words for ROUGE, with jieba and a dictionary made from the phraseology tables."""

import logging
import re
import warnings
from functools import cache

from agent.phraseology.beacons import BEACONS
from agent.phraseology.callsigns import Airlines
from agent.phraseology.numbers import spell
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import ALPHABET, language_of, normalise
from bridge.aviation.levels import METRIC_FEET, METRIC_SPOKEN
from training.readback.corpus.values import word_lists

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # jieba 0.42 has invalid escapes, and imports pkg_resources
    import jieba

_UNITS = "塔台 进近 地面 区域 区调 机坪 放行 离场 修正海压 标准气压 高度层 英尺 地面风 米秒"


def dictionary() -> list[str]:
    """Airlines, phrases, places, letters, and each level, heading, speed and runway as it is spoken."""
    wordings = (wording for phrase in PHRASES.values() for wording in phrase.wordings["zh"])
    words = [word for wording in wordings for word in re.findall("[\u4e00-\u9fff]{2,}", wording)]
    words += [name for airline in Airlines().by_icao.values() for name in airline.names if language_of(name) == "zh"]
    words += [*_UNITS.split(), *BEACONS, *word_lists()["cities"]["zh"], *ALPHABET.values()]
    words += [*METRIC_SPOKEN.values(), *map(str, METRIC_FEET)]
    words += [spell(f"{number:03}", "zh").spoken for number in range(5, 605, 5)]
    words += [spell(f"{number:02}", "zh").spoken + side for number in range(1, 37) for side in ("", "左", "中", "右")]
    return sorted(set(words))


@cache
def _segmenter() -> "jieba.Tokenizer":
    jieba.setLogLevel(logging.WARNING)
    segmenter = jieba.Tokenizer()
    # Set directly, because jieba's own loading keeps a marshalled cache in the shared temporary folder.
    with segmenter.get_dict_file() as general:
        segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(general)
    segmenter.initialized = True
    for word in dictionary():
        segmenter.add_word(word, segmenter.total // 1000 * len(word))
    return segmenter


def segment(text: str) -> list[str]:
    """The words, without punctuation."""
    text = normalise(text).lower()
    words = _segmenter().cut(text, HMM=False) if language_of(text) == "zh" else re.findall(r"[\w-]+(?:\.\d+)?", text)
    return [word for word in words if any(char.isalnum() for char in word)]
