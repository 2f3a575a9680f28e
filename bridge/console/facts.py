"""What the pages are told of aviation, so that a scope goes by the same tables as the pilot and the debrief."""

from bridge.aviation import separation, units
from bridge.aviation.actions import ACTIONS
from bridge.aviation.levels import METRIC_FEET

MAY_GO_UNFLOWN = [action for action, traits in ACTIONS.items() if traits.flown != "nothing to fly"]

FACTS = {
    "may_go_unflown": MAY_GO_UNFLOWN,
    "landings": [
        action for action, traits in ACTIONS.items() if traits.channel == "landing" and traits.value == "runway"
    ],
    "metric_feet": METRIC_FEET,
    "metres_per_foot": units.METRES_PER_FOOT,
    "airborne_kt": separation.AIRBORNE_KT,
    "level_fpm": separation.LEVEL_FPM,
    "level_tolerance_ft": separation.LEVEL_TOLERANCE_FT,
    "actions": {
        action: {"name": [traits.english, traits.chinese], "block": traits.block, "where": traits.where}
        for action, traits in ACTIONS.items()
        if traits.role != "dialogue"
    },
}
