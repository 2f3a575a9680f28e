"""What counts as flying, as level and as separated, for the pilot, the scope and the debrief alike."""

from bridge.traffic import Aircraft

AIRBORNE_KT = 50  # of ground speed; anything slower is on the ground
LEVEL_FPM = 300  # slower than this is level flight
# Adjacent metric levels can be 900 ft apart, and are separated.
LEVEL_TOLERANCE_FT = 110


def is_on_ground(aircraft: Aircraft) -> bool:
    """As reported, or else by its ground speed. With neither, it is not known to be."""
    if aircraft.on_ground is not None:
        return aircraft.on_ground
    return aircraft.groundspeed_kt is not None and aircraft.groundspeed_kt < AIRBORNE_KT
