"""Sci-Phi's 26 direction zones, in steps of 45°: eight bearings on each of three tiers, and above and below."""

BEARINGS = ("front", "front-left", "left", "back-left", "back", "back-right", "right", "front-right")
TIERS = {"lower": -45, "horizontal": 0, "upper": 45}
STEP_DEG = 45

CENTRES_DEG: dict[str, tuple[int, int]] = {
    f"{tier} {bearing}".strip(): (STEP_DEG * number, elevation_deg)
    for tier, elevation_deg in (TIERS | {"": 0}).items()
    for number, bearing in enumerate(BEARINGS)
} | {"above": (0, 90), "below": (0, -90)}
"""Azimuth and elevation. A bearing without a tier is for a recording that shows no height."""


def zone_of(azimuth_deg: float, elevation_deg: float | None) -> str:
    bearing = BEARINGS[round(azimuth_deg / STEP_DEG) % len(BEARINGS)]
    if elevation_deg is None:
        return bearing
    return ("below", *(f"{tier} {bearing}" for tier in TIERS), "above")[round(elevation_deg / STEP_DEG) + 2]


def known_zone(name: str) -> str:
    if name not in CENTRES_DEG:
        raise ValueError(f'{name!r} is no direction zone, such as "upper back-left" or "above"')
    return name
