"""Whose a sound is: "did the man laugh?" is not answered by anybody's laugh."""

import numpy as np

from soundscene import thresholds
from soundscene.geometry import wrap_deg
from soundscene.motion import Motion
from soundscene.queries import naming
from soundscene.queries.schema import Unknowable
from soundscene.queries.traits import course
from soundscene.queries.worlds import World
from soundscene.vocabulary import is_a
from soundscene.wording import name_of

SAME_PLACE_DEG = 15.0
SAME_PLACE_LOG_DISTANCE = 0.5

_OWN_VOICES = ("animal", "speech", "crying baby", "children playing")


def says_whose(label: str) -> bool:
    """A bark is a dog's, but a cough may be anybody's."""
    return any(is_a(label, kind) for kind in _OWN_VOICES)


def maker_of(world: World, sound: Motion) -> Motion:
    """The talker at its place, unless its label says whose it is."""
    if says_whose(sound.track.label):
        return sound
    talkers = [one for one in world.sources() if is_a(one.track.label, "speech") and _is_at(sound, one)[0]]
    if len(talkers) != 1:
        who = "more than one talker was" if talkers else "no talker was"
        raise Unknowable(f"{who} heard at the place of {name_of(sound.track, world.scene)}")
    return talkers[0]


def made_by(world: World, verb: str, noun: str, makers: list[Motion]) -> list[Motion]:
    """The tracks that are `verb`, from `makers`. `noun` is their name, where they have one."""
    own = [maker for maker in makers if naming.fit(maker.track.label, verb) > naming.Fit.MAY_BE]
    if own:
        return own
    if noun and (labels := naming.labels_doing(noun, verb)):
        found = {motion: None for label in labels for motion in _heard(world, label, len(labels))}
        if found or not makers:
            return list(found)
    is_a_name = any(naming.fit(label, verb) for label in world.scene.listened_for)
    if not is_a_name and (described := [maker for maker in makers if naming.describes(maker.track.label, verb)]):
        return described
    if not makers:
        return []
    # A track of another label is tied to its maker by its place alone.
    sounds = world.named(verb)
    return [
        sound for sound in sounds if any(_comes_from(world, sound, maker) for maker in _nearest_first(sound, makers))
    ]


def _heard(world: World, label: str, alternatives: int) -> list[Motion]:
    """One of several labels need not have been listened for."""
    try:
        return world.named(label)
    except Unknowable:
        if alternatives == 1:
            raise
        return []


def _nearest_first(sound: Motion, makers: list[Motion]) -> list[Motion]:
    return sorted(makers, key=lambda maker: not _is_at(sound, maker)[0])


def _comes_from(world: World, sound: Motion, maker: Motion) -> bool:
    made, label = sound.track.label, maker.track.label
    if says_whose(made) or (is_a(made, "person") and not is_a(label, "person")):
        return False
    is_there, gap_s = _is_at(sound, maker)
    if not is_there and gap_s > thresholds.SOON_S:
        sound_name, maker_name = (name_of(motion.track, world.scene) for motion in (sound, maker))
        raise Unknowable(f"nothing ties {sound_name} to {maker_name}, last heard elsewhere and at another time")
    return is_there


def _is_at(sound: Motion, maker: Motion) -> tuple[bool, float]:
    """Whether they are in one place when they are nearest in time, and how far apart in time that is."""
    if sound.azimuth is None or maker.azimuth is None:
        raise Unknowable("without directions, nothing shows who made a sound")
    theirs = np.searchsorted(maker.time_s, sound.time_s).clip(max=len(maker.time_s) - 1)
    theirs -= (theirs > 0) & (sound.time_s - maker.time_s[theirs - 1] < maker.time_s[theirs] - sound.time_s)
    own = int(np.abs(maker.time_s[theirs] - sound.time_s).argmin())

    def gap(name: str) -> float:
        return float(course(sound, name).values[own] - course(maker, name).values[theirs[own]])

    has_distances = sound.log_distance is not None and maker.log_distance is not None
    is_as_far = not has_distances or abs(gap("log_distance")) <= SAME_PLACE_LOG_DISTANCE
    is_there = bool(abs(wrap_deg(gap("azimuth"))) <= SAME_PLACE_DEG) and is_as_far
    return is_there, abs(float(maker.time_s[theirs[own]] - sound.time_s[own]))
