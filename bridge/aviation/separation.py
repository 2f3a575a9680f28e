"""What counts as flying, as level and as separated, for the pilot, the scope and the debrief alike."""

AIRBORNE_KT = 50  # of ground speed; anything slower is on the ground
LEVEL_FPM = 300  # slower than this is level flight
# Adjacent metric levels can be 900 ft apart, and are separated.
LEVEL_TOLERANCE_FT = 110
