import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from agent.phraseology.phrases import read
from training.readback.metrics import Readback, keyword_reward, rouge_l, rouge_n, scores_of
from training.readback.segmentation import segment

words = st.lists(st.sampled_from(["下到", "7500", "保持", "联系", "东方", "5424"]), min_size=2, max_size=12)


class Spaces:
    def tokenize(self, text):
        return text.split()


@given(words, words)
def test_rouge_agrees_with_the_rouge_score_package(generated, reference):
    theirs = RougeScorer(["rouge1", "rouge2", "rougeL"], tokenizer=Spaces()).score(
        " ".join(reference), " ".join(generated)
    )
    assert rouge_n(generated, reference, 1) == pytest.approx(theirs["rouge1"].recall)
    assert rouge_n(generated, reference, 2) == pytest.approx(theirs["rouge2"].recall)
    assert rouge_l(generated, reference, beta=1) == pytest.approx(theirs["rougeL"].fmeasure)


def test_the_dictionary_keeps_radio_words_whole():
    assert segment("下降到拐五保持，修正海压1013，白鹭8107") == [
        "下降到",
        "拐五",
        "保持",
        "修正海压",
        "1013",
        "白鹭",
        "8107",
    ]


def test_repeating_everything_fools_rouge_and_not_the_keyword_reward():
    right, padded = ["climb 8100"], ["climb 8400", "climb 8100"]
    assert rouge_n(padded, right, 1) == 1
    assert keyword_reward(padded, right) < 0.5 < keyword_reward(right, right) == 1


@pytest.mark.parametrize(
    ("text", "callsign", "expected"),
    [
        ("下降到7500", "CES1", (True, True, True, True)),
        ("下到7800", "CES1", (True, True, False, False)),
        ("下到7500", "CES2", (False, True, True, False)),
        ("速度250", "CES2", (False, False, False, False)),
    ],
)
def test_total_accuracy_needs_all_three_parts(text, callsign, expected):
    reference = Readback([], "CES1", read("下到7500保持"))
    assert scores_of(Readback([], callsign, read(text)), reference)[3:] == expected
