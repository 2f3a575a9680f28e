import pytest

from agent.phraseology.callsigns import Airlines, name_key
from bridge.errors import PilotseatError
from bridge.traffic import Aircraft

AIRLINES = Airlines()


@pytest.mark.parametrize(
    ("callsign", "telephony", "language", "text", "spoken"),
    [
        ("CES5424", None, "zh", "东方5424", "东方五四两四"),
        ("CXA8107", None, "zh", "白鹭8107", "白鹭八幺洞拐"),
        ("BAW12A", None, "en", "Speedbird 12A", "Speedbird one two alpha"),
        ("UAL5000", None, "en", "United 5000", "United five thousand"),
        ("RPA4408", "Brickyard 44 zero eight", "en", "Brickyard 4408", "Brickyard forty four zero eight"),
        ("DAL9", "Delta niner heavy", "en", "Delta 9 heavy", "Delta niner heavy"),
        ("XYZ31", "Zebra Air three one", "en", "Zebra Air 31", "Zebra Air three one"),
        ("N71KD", None, "en", "N71KD", "november seven one kilo delta"),
        ("D-EFGH", None, "en", "DEFGH", "delta echo foxtrot golf hotel"),
        ("B-7021", None, "zh", "B7021", "bravo 拐洞两幺"),
    ],
)
def test_a_callsign_written_and_spoken(callsign, telephony, language, text, spoken):
    assert AIRLINES.words(Aircraft(callsign=callsign, telephony=telephony), language) == (text, spoken)


def test_no_two_airlines_share_a_name_or_a_code():
    for airline in AIRLINES.by_icao.values():
        assert all(AIRLINES.by_name[name_key(name)] is airline for name in airline.names)
        assert not airline.iata or AIRLINES.by_code[airline.iata] is airline


def test_a_centre_adds_its_own_airlines(tmp_path):
    table = tmp_path / "ours.csv"
    table.write_text("Our fleet\n\nICAO;Telephony;Chinese\ntrn;Trainer;教练\n", encoding="utf-8")
    assert Airlines(table).words(Aircraft(callsign="TRN101"), "zh").text == "教练101"


def test_a_row_for_a_known_airline_keeps_what_it_leaves_out(tmp_path):
    table = tmp_path / "ours.csv"
    table.write_text("三字码,中文名称\nCES,燕子\n", encoding="utf-8")
    airlines, flight = Airlines(table), Aircraft(callsign="CES101")
    assert [airlines.words(flight, language).text for language in ("zh", "en")] == ["燕子101", "China Eastern 101"]
    assert airlines.by_name["东方"].icao == airlines.by_code["MU"].icao == "CES"


def test_a_bad_airline_is_named_by_its_line(tmp_path):
    table = tmp_path / "ours.csv"
    table.write_text("icao,telephony\nTRN,Trainer\nTRAIN,Trainer\n", encoding="utf-8")
    with pytest.raises(PilotseatError, match=r"line 3.*TRAIN"):
        Airlines(table)


def test_an_airline_table_from_chinese_excel(tmp_path):
    (path := tmp_path / "ours.csv").write_bytes("三字码,中文呼号,别名\nTRN,教练、训练,航校、飞院\n".encode("gbk"))
    assert Airlines(path).by_icao["TRN"].names == ["教练", "训练", "航校", "飞院"]
    path.write_bytes("icao,chinese\nTRN,平时\n".encode("gbk"))
    with pytest.raises(PilotseatError, match=r"line 2: .* may be 平时 in GBK"):
        Airlines(path)
