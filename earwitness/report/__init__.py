"""One self-contained page that plays a recording and shows its tracks."""

import base64
import hashlib
import html
import json
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from earwitness.report.contents import contents_of
from earwitness.report.playback import as_mp3
from soundscene.answers import Answer
from soundscene.audio import Audio
from soundscene.descriptions import Description
from soundscene.io.writing import Output, first_bytes
from soundscene.records import Scene
from soundscene.transcripts import Transcript

_SCRIPTS = ("scene", "elements", "playhead", "labels", "map", "timelines", "sources", "events", "transcript", "page")
"""Joined into one script, in which each may use those before it."""
_OWN_HEAD = re.compile(r"(?s)<!doctype html>.*media-src blob:;[^<]*<title>[^<]* · Earwitness</title>".encode())


def _is_own(path: Path) -> bool:
    return bool(_OWN_HEAD.match(first_bytes(path, 4000)))


PAGE = Output("a page that Earwitness wrote", _is_own)


def report_page(
    title: str,
    scene: Scene,
    audio: Audio | None = None,
    description: Description | None = None,
    asked: tuple[str, Answer] | None = None,
    transcript: Transcript | None = None,
) -> str:
    """`asked` is a question with its answer, whose evidence the page highlights. All must be of this `scene`."""
    contents = contents_of(scene, audio, description, asked, transcript)
    script = "".join(_packaged(f"scripts/{name}.js") for name in _SCRIPTS)
    return Template(_packaged("page.html")).substitute(
        title=html.escape(title.encode(errors="replace").decode()),
        style=_packaged("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(contents, separators=(",", ":")).replace("<", "\\u003c"),  # Or a label could end the element.
        audio=base64.b64encode(as_mp3(audio)).decode() if audio else "",
    )


def _packaged(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")
