"""From a transmission's sound to its words, with the other things that they may have been."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bridge.aviation.chart import Language
from bridge.messages import Fields
from bridge.messages.recognition import MAX_ALTERNATIVES
from bridge.voice.readings import HALF, with_lost_digits
from bridge.voice.search import Search, Vocabulary, log_chances
from bridge.voice.settings import RATE
from bridge.voice.sound import Sound
from bridge.voice.spectrum import Speech, speech_in
from bridge.voice.spelling import recased, respelled
from bridge.voice.steering import Hinting, Hints, Phrasebook, Steering
from bridge.voice.whisper import Decoding, Whisper

NO_SPEECH = 0.8  # Whisper's own chance that there is none
RIVAL = 0.15  # an alternative is at least this likely, beside the best
FEWEST_LETTERS = 6  # for each second of voice; with fewer, some of it was passed over
MOST_UNHEARD_S = 0.5
PROMPT_TOKENS = 110
TOKENS_A_SECOND = {"en": 8, "zh": 16}  # more than anyone says
_WRITTEN = {"en": re.compile(r"[ A-Za-z',.?-]+"), "zh": re.compile(r"[ A-Za-z,.?，。？、\u4e00-\u9fff\ufffd]+")}


@dataclass(frozen=True)
class Recognised:
    text: str = ""  # empty where nothing was said
    confidence: float = 0.0
    alternatives: Sequence[str] = ()

    def instruction(self) -> Fields:
        """Its fields in an instruction or a request."""
        return {**vars(self), "alternatives": list(self.alternatives), "source": "recognised"}


class Recogniser:
    def __init__(self, whisper: Whisper, books: Mapping[Language, Phrasebook]) -> None:
        self._whisper, self._books = whisper, books
        end, tokenizer = whisper.special("endoftext"), whisper.tokenizer
        pieces = tokenizer.decode_batch([[token] for token in range(end)])
        self._allowed = {
            # Numerals are barred: Whisper would write "two three zero" as "to 30".
            language: [token for token, piece in enumerate(pieces) if written.fullmatch(piece)] + [end]
            for language, written in _WRITTEN.items()
        }
        self._vocabularies: dict[Language, Vocabulary] = {}

    def recognise(self, sound: Sound, hinting: Hinting, language: Language | None = None) -> Recognised:
        """With no `language`, it is English or Chinese, as it sounds."""
        if (speech := speech_in(sound)) is None:
            return Recognised()
        whisper, decoding = self._whisper, self._whisper.listen(speech.sound)
        # With no prompt, which would make it sure that there is speech, and in the prompt's language.
        chances = log_chances(decoding.begin([whisper.special("startoftranscript")]).logits)
        if chances[whisper.special("nospeech", "nocaptions")] > math.log(NO_SPEECH):
            return Recognised()
        if not whisper.multilingual:
            language = "en"
        language = language or max(self._books, key=lambda each: chances[whisper.special(each)])
        if language not in self._vocabularies:
            barred = np.full(len(chances), -np.inf, np.float32)
            barred[self._allowed[language]] = 0
            self._vocabularies[language] = Vocabulary(barred, whisper.special("endoftext"), whisper.tokenizer.decode)
        return self._words(decoding, speech, language, hinting(language))

    def _words(self, decoding: Decoding, speech: Speech, language: Language, hints: Hints) -> Recognised:
        book = self._books[language]
        steering, prompt = Steering(book, hints), self._prompt(book, hints, language)
        most = min(
            int(TOKENS_A_SECOND[language] * (len(speech.sound) / RATE + 1)), self._whisper.most_tokens - len(prompt)
        )
        search = Search(decoding, speech, self._vocabularies[language], steering)
        found = search.run(prompt, most)
        if not found or not found[0].units:
            return Recognised()
        best = found[0]
        rivals = [each.text for each in search.rivals(found) if each.score > best.score + math.log(RIVAL)]
        rivals += with_lost_digits(best, steering.miscounted)
        # Only a few can be sent, and another digit or letter matters most.
        rivals.sort(key=lambda text: book.value_words(text) == book.value_words(best.text))
        spelling = respelled if language == "zh" else recased
        written = (spelling(text.replace(HALF, "").strip(" .,"), book, hints) for text in (best.text, *rivals))
        texts = list(dict.fromkeys(written))
        confidence = min(math.exp(best.sound / len(best.tokens)), 1.0)
        whole = len("".join(best.units)) >= FEWEST_LETTERS * speech.voiced_s() and best.unheard_s < MOST_UNHEARD_S
        return Recognised(texts[0], round(confidence, 3) * whole, texts[1 : 1 + MAX_ALTERNATIVES])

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
