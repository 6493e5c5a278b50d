"""The tools that study one recording's scene. Their docstrings are what a model reads."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from earwitness.brevity import LABEL_CHARACTERS, MAX_SOURCES, WARNING_CHARACTERS, cut
from earwitness.choosing import choose
from earwitness.tools.results import Result, Seconds, Skip, SourceName, about_scene, page
from soundscene.descriptions import Describer, Description, Source
from soundscene.errors import InputError
from soundscene.motion import Motion
from soundscene.queries import run
from soundscene.queries.schema import Quantity, Relation, Trait
from soundscene.records import Scene
from soundscene.wording import movement

MAX_SAMPLES = 10
TRANSCRIPT_CHARACTERS = 4000
_TRAITS: tuple[Trait, ...] = ("approaches", "recedes", "leftward", "rightward", "still", "turns_back")
_RANKINGS: dict[str, tuple[Quantity, str]] = {
    "nearer": ("distance", "<"),
    "more_to_the_left": ("azimuth", ">"),
    "louder": ("level", ">"),
    "starts_first": ("onset", "<"),
    "changes_direction_more": ("direction_change", ">"),
    "changes_distance_more": ("distance_change", ">"),
}
_RELATIONS: tuple[Relation, ...] = ("overlaps", "same_side", "converge", "diverge")


@dataclass(frozen=True)
class Analysis:
    scene: Scene
    describe: Describer


def list_sources(analysis: Analysis, skip: Skip = 0) -> Result:
    """List the sounds in a recording: what each is, when it sounds, where it is and how it moves. Start here."""
    scene = analysis.scene
    return about_scene(
        scene, **page("source", [Motion.of(track) for track in scene.tracks], skip, _source, MAX_SOURCES)
    )


def source_motion(analysis: Analysis, source: SourceName) -> Result:
    """How one source moves: whether it comes closer, moves away, or goes left or right, with samples of its path."""
    scene = analysis.scene
    track, doubt = choose(scene, source)
    rows = np.unique(np.linspace(0, len(track.time_s) - 1, MAX_SAMPLES).round().astype(int))
    columns = {name: getattr(track, name) for name in ("time_s", "azimuth_deg", "elevation_deg", "distance_m")}
    facts = {trait: run(scene, f"Any([{track.id}], {trait})").answer for trait in _TRAITS}
    return about_scene(
        scene,
        doubt,
        **_source(Motion.of(track)),
        facts=facts,
        closest_approach=run(scene, f"Measure([{track.id}], nearest_distance)").answer,
        path={name: values and [round(values[row], 2) for row in rows] for name, values in columns.items()},
    )


def compare_sources(analysis: Analysis, first: SourceName, second: SourceName) -> Result:
    """Compare two sources: which is nearer, more to the left, louder or earlier, and whether they overlap or meet."""
    scene = analysis.scene
    (a, doubt_of_a), (b, doubt_of_b) = choose(scene, first), choose(scene, second)
    if a.id == b.id:
        raise InputError(f"Both names mean source {a.id}; give two different ids from list_sources.")
    which = {
        name: run(scene, f'Top([{a.id}, {b.id}], {quantity}, "{sense}")').answer[:WARNING_CHARACTERS]
        for name, (quantity, sense) in _RANKINGS.items()
    }
    both = {name: run(scene, f"Any([{a.id}], Relate({name}, [{b.id}]))").answer for name in _RELATIONS}
    sources = [_source(Motion.of(track)) for track in (a, b)]
    return about_scene(scene, [*doubt_of_a, *doubt_of_b], sources=sources, which=which, both=both)


def time_window(analysis: Analysis, start_s: Seconds, end_s: Seconds, skip: Skip = 0) -> Result:
    """What happened between two times: which sources sound then, and what each does in that span."""
    scene = analysis.scene
    check_span(scene, start_s, end_s)
    motions = [motion for track in scene.tracks if (motion := Motion.of(track).between(start_s, end_s))]
    return about_scene(scene, **page("source", motions, skip, _source, MAX_SOURCES))


def describe_scene(analysis: Analysis, skip: Skip = 0) -> Result:
    """Describe the room (size, reverberation), the background, and what each source says, how loud and how clear."""
    return description_page(analysis.scene, analysis.describe(), skip)


def description_page(scene: Scene, description: Description, skip: int) -> Result:
    shown = description.sources[skip : skip + MAX_SOURCES]
    characters = TRANSCRIPT_CHARACTERS // max(sum(bool(source.transcript) for source in shown), 1)

    def brief(source: Source) -> Result:
        texts = {"label": cut(source.label, LABEL_CHARACTERS), "transcript": cut(source.transcript, characters)}
        return {"id": source.track_id, **source.model_dump(exclude={"track_id"}), **texts}

    whole = description.model_dump(include={"room", "background"})
    return about_scene(
        scene, description.warnings, **whole, **page("source", description.sources, skip, brief, MAX_SOURCES)
    )


TOOLS: tuple[Callable[..., Result], ...] = (list_sources, source_motion, compare_sources, time_window, describe_scene)
"""Our own agent is offered exactly these, so a change here changes its accuracy."""


def check_span(scene: Scene, start_s: float, end_s: float) -> None:
    if end_s < start_s or start_s >= scene.duration_s:
        raise InputError(f"Give start_s before end_s, within the recording's {scene.duration_s:.1f} s.")


def _source(motion: Motion) -> Result:
    track = motion.track
    about = {"id": track.id, "label": cut(track.label, LABEL_CHARACTERS), "label_confidence": track.confidence}
    return about | {"start_s": motion.start_s, "end_s": motion.end_s, "movement": movement(motion)}
