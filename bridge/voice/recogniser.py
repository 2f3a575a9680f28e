"""From a transmission's sound to its words, with the other things that they may have been."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bridge.aviation.chart import Language
from bridge.messages import Fields
from bridge.voice.readings import HALF, ranked, with_lost_digits
from bridge.voice.search import Search, Vocabulary, log_chances
from bridge.voice.settings import RATE
from bridge.voice.sound import Sound, resampled
from bridge.voice.spectrum import HOP, Speech, speech_in
from bridge.voice.spelling import recased, respelled
from bridge.voice.steering import Hinting, Hints, Phrasebook, Steering
from bridge.voice.whisper import Decoding, Whisper

NO_SPEECH = 0.8  # Whisper's own chance that there is none
RIVAL = 0.15  # an alternative is at least this likely, beside the best
MOST_RIVALS = 4
FEWEST_LETTERS = 6  # for each second of voice; with fewer, some of it was passed over
MOST_UNHEARD_S = 0.5
PROMPT_TOKENS = 110
TOKENS_A_SECOND = {"en": 8, "zh": 16}  # more than anyone says
SLOWED = ((0.85, HOP), (1.0, HOP * 2 // 3))  # the pitch and the samples in a frame: as a tape, and at its own pitch
LONGEST_SLOWED_S = 15
_WRITTEN: dict[Language, re.Pattern[str]] = {
    "en": re.compile(r"[ A-Za-z',.?-]+"),
    "zh": re.compile(r"[ A-Za-z,.?，。？、\u4e00-\u9fff\ufffd]+"),
}


@dataclass(frozen=True)
class Recognised:
    text: str = ""  # empty where nothing was said
    confidence: float = 0.0
    alternatives: Sequence[str] = ()
    faint: Collection[str] = ()  # those of them that cast doubt, but are too unlikely to be taken

    def instruction(self) -> Fields:
        """Its fields in an instruction or a request."""
        how = {"confidence": self.confidence, "alternatives": list(self.alternatives)}
        return {"text": self.text, "source": "steered", **how}


class Recogniser:
    def __init__(self, whisper: Whisper, books: Mapping[Language, Phrasebook]) -> None:
        self._whisper, self._books = whisper, books
        end, tokenizer = whisper.special("endoftext"), whisper.tokenizer
        pieces = tokenizer.decode_batch([[token] for token in range(end)])
        self._vocabularies: dict[Language, Vocabulary] = {}
        for language, written in _WRITTEN.items():
            # Numerals are barred: Whisper would write "two three zero" as "to 30".
            barred = np.full(whisper.vocabulary_size, -np.inf, np.float32)
            barred[[end, *(token for token, piece in enumerate(pieces) if written.fullmatch(piece))]] = 0
            self._vocabularies[language] = Vocabulary(barred, end, tokenizer.decode)

    def hearings(self, sound: Sound, hinting: Hinting, language: Language | None = None) -> Iterator[Recognised]:
        """Of the sound as it is, and then slowed down, as Whisper then makes other mistakes. There are none where
        nothing was said. With no `language`, it is English or Chinese as it sounds, or each in turn.
        """
        if (speech := speech_in(sound)) is None:
            return
        decoding = self._whisper.listen(speech.sound)
        for each in self._languages(decoding, language):
            yield from self._hearings_in(each, hinting(each), sound, speech, decoding)

    def _hearings_in(
        self, language: Language, hints: Hints, sound: Sound, speech: Speech, decoding: Decoding
    ) -> Iterator[Recognised]:
        steering = Steering(self._books[language], hints)
        if (first := self._words(decoding, speech, language, hints, steering)) is None:
            return
        yield first
        for pitch, hop in SLOWED if len(speech.sound) < LONGEST_SLOWED_S * RATE else ():
            if slowed := speech_in(resampled(sound, RATE * pitch)):
                words = self._words(self._whisper.listen(slowed.sound, hop), slowed, language, hints, steering)
                if words and not steering.stutters(words.text, first.text):
                    yield words

    def _languages(self, decoding: Decoding, named: Language | None) -> list[Language]:
        """The likeliest first; none where there is no speech. "China Southern" can make English seem Chinese."""
        whisper = self._whisper
        # With no prompt, which would make it sure that there is speech, and in the prompt's language.
        chances = log_chances(decoding.begin([whisper.special("startoftranscript")]).logits)
        if chances[whisper.special("nospeech", "nocaptions")] > math.log(NO_SPEECH):
            return []
        if not whisper.multilingual:
            return ["en"]
        if named:
            return [named]
        likely = {each: chances[whisper.special(each)] for each in self._books}
        least = max(likely.values()) + math.log(RIVAL)
        return sorted((each for each in likely if likely[each] > least), key=lambda each: -likely[each])

    def _words(
        self, decoding: Decoding, speech: Speech, language: Language, hints: Hints, steering: Steering
    ) -> Recognised | None:
        book = self._books[language]
        prompt = self._prompt(book, hints, language)
        most = min(
            int(TOKENS_A_SECOND[language] * (len(speech.sound) / RATE + 1)), self._whisper.most_tokens - len(prompt)
        )
        search = Search(decoding, speech, self._vocabularies[language], steering)
        found = search.run(prompt, most)
        if not found or not found[0].units:
            return None

        def written(text: str) -> str:
            return (respelled if language == "zh" else recased)(text.replace(HALF, "").strip(" .,"), book, hints)

        best = found[0]
        near = [written(best.text)]
        near += [written(each.text) for each in search.rivals(found) if each.score > best.score + math.log(RIVAL)]
        text, rivals, faint = ranked(near, map(written, with_lost_digits(best, steering.miscounted)), steering)
        # Only a few are kept, and another digit or letter matters most.
        rivals.sort(key=lambda each: book.value_words(each) == book.value_words(text))
        confidence = min(math.exp(best.sound / len(best.tokens)), 1.0)
        whole = len("".join(best.units)) >= FEWEST_LETTERS * speech.voiced_s() and best.unheard_s < MOST_UNHEARD_S
        trusted = whole and not (speech.drowned or book.stuck(best.units))
        return Recognised(text, round(confidence, 3) * trusted, rivals[:MOST_RIVALS], faint)

    def _prompt(self, book: Phrasebook, hints: Hints, language: Language) -> list[int]:
        """As if it had just been said: the names that there is room for, then the example."""
        whisper, comma = self._whisper, "，" if language == "zh" else ", "

        def tokens(text: str) -> list[int]:
            return list(whisper.tokenizer.encode(text, add_special_tokens=False).ids)

        names: list[int] = []
        # Without flight numbers, which Whisper would copy out where the speech is hard to hear.
        airlines = dict.fromkeys(filter(None, map(book.name_in, hints.callsigns)))
        for name in (*airlines, *hints.places):
            if len(names) > PROMPT_TOKENS:
                break
            names += tokens(f"{comma}{name}" if names else f" {name}")
        task = [language, "transcribe"] * whisper.multilingual
        opening = map(whisper.special, ["startoftranscript", *task, "notimestamps"])
        return [whisper.special("startofprev"), *names, *tokens(f"{'.' * bool(names)} {book.example}"), *opening]
