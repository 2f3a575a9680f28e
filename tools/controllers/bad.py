"""The same controllers with faults planted, and all that the debrief must then find."""

from typing import NamedTuple


class Planted(NamedTuple):
    minutes: float
    slips: dict
    cues: list
    findings: list  # each a kind and its callsigns


PLANTED = {
    "tower-en": Planted(
        8,
        {("BAW12A", "land"): None, ("GBXKT", "check_in"): None, ("GBXKT", "leave"): 90},
        [(405, "Easy 45, climb to flight level 450")],
        [("unanswered_call", "GBXKT"), ("go_around", "BAW12A"), ("bad_clearance", "EZY45")],
    ),
    "approach-en": Planted(
        10,
        {("RYR82", "distress"): 120, ("BAW12A", "contact"): 150},
        [
            (270, {"emergency": {"callsign": "RYR82", "kind": "medical"}}),
            (100, "Easy 45, climb to flight level 450"),
            (110, "Easy 45, please reduce speed 250 knots"),
            (200, "Ryanair 82, contact Midland Control 132.6"),
        ],
        [
            ("slow_to_emergency", "RYR82"),
            ("late_handoff", "BAW12A"),
            ("bad_clearance", "EZY45"),
            ("non_standard", "EZY45"),
            ("wrong_frequency", "RYR82"),
        ],
    ),
    "approach-zh": Planted(
        14,
        {("CCA1501", "contact"): None},
        [
            (60, {"next_error": "wrong_digit"}),
            (60, "Lufthansa 720, reduce speed 250 knots"),
            (130, "Lufthansa 720, descend to 300 metres"),
            (135, "Lufthansa 720, affirm"),
        ],
        [
            ("missed_handoff", "CCA1501"),
            ("missed_error", "DLH720"),
            ("bad_clearance", "DLH720"),
            ("below_minimum", "DLH720"),
        ],
    ),
    "area-zh": Planted(
        12,
        {("CHH7801", "request"): None},
        [
            (30, "国航1501，下到8900保持"),
            (40, {"request": {"callsign": "CHH7801", "kind": "climb"}}),
            (60, "南方3101，左转航向330"),
            (120, "四川8812，联系北京132.2"),
            (170, "四川8812，下到7500保持"),
        ],
        [
            ("wrong_way_level", "CCA1501"),
            ("loss_of_separation", "CCA1501", "CES5424"),
            ("unanswered_request", "CHH7801"),
            ("restricted_area", "CSN3101"),
            ("off_frequency", "CSC8812"),
        ],
    ),
}
