from agent.debrief.words import Wording
from agent.scenes.wording import encounter, outcome


def test_a_past_scene_is_told_in_the_reports_language_and_units():
    met, metric = encounter(2.7, 1_000), Wording("zh", metric=True)
    assert Wording("en").text_of(met) == "came within 2.7 NM, 1,000 ft apart"
    assert metric.text_of(met) == "最近 5.0 公里，高度差 300 米"
    assert metric.text_of(outcome(2, 10)) == "随后 10 分钟内有 2 对航空器接近"
