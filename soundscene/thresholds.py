"""Every number that turns a measurement into a word such as "moved", "left" or "near"."""

# An answer is given when it is at least this likely.
SURE_ENOUGH = 0.8

# A smaller change is no movement, even on exact tracks.
AZIMUTH_FLOOR_DEG = 10.0
ELEVATION_FLOOR_DEG = 15.0
LOG_DISTANCE_FLOOR = 0.15
LEVEL_FLOOR_DB = 4.0

# Even a walker gets nowhere in less, so a briefer track from audio cannot show that its source kept still.
GLIMPSE_S = 0.55

# Zones, by the size of the azimuth.
CENTRE_DEG = 5.0
FRONT_DEG = 15.0
SLIGHT_DEG = 45.0
BEHIND_DEG = 135.0
RAISED_DEG = 15.0

NEAR_M = 1.5
FAR_M = 3.0
FAST_M_PER_S = 1.5
PAUSE_S = 0.5
# A longer silence parts two occurrences of a sound.
EVENT_GAP_S = 1.0
# One sound follows another when it starts no later than this after it.
SOON_S = 10.0

# Two values of a kind are "about the same" within these, or within the floors above.
SAME_TIME_S = 0.25
SAME_SHARE = 0.15

# Direction and distance are compared as shares of these.
FULL_TURN_DEG = 180.0
FULL_RANGE_M = 6.0

# Beside a track of the same name, one that is this brief, and this much briefer, is taken for a stray fragment.
STRAY_S = 1.0
STRAY_SHARE = 0.3
