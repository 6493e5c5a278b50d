"""One self-contained page that plays a recording and shows its tracks."""

import base64
import hashlib
import html
import io
import json
import re
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from soundscene.answers import Answer
from soundscene.audio import SAMPLE_RATE, Audio
from soundscene.descriptions import Description
from soundscene.io.writing import Output, first_bytes
from soundscene.motion import warnings_for
from soundscene.records import Scene
from soundscene.wording import summarise

_MID_SIDE = np.array([[1, 1, 0, 0], [1, -1, 0, 0]], np.float32)
_PEAK = 0.9
_MAX_GAIN = 10
"""20 dB. Without a cap, a silent file's dither would be played as loud noise."""
_MP3_COMPRESSION = 0.65
"""About 64 kbit/s."""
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
) -> str:
    """`asked` is a question with its answer, whose evidence the page highlights."""
    data: dict[str, Any] = {
        "duration_s": scene.duration_s,
        "layout": scene.layout,
        "tracks": [track.model_dump(exclude={"level_db"}) | {"summary": summarise(track)} for track in scene.tracks],
        "description": description and description.text,
        "question": asked and asked[0],
        "answer": asked and asked[1].text,
        "evidence": [item.model_dump() for item in asked[1].evidence] if asked else [],
    }
    notes = [
        *warnings_for(scene),
        *(description.warnings if description else ()),
        *(asked[1].warnings if asked else ()),
    ]
    data["warnings"] = list(dict.fromkeys(notes))
    template, style, script = (
        files(__name__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    return Template(template).substitute(
        title=html.escape(title.encode(errors="replace").decode()),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),  # Or a label could end the element.
        audio=base64.b64encode(_mp3(audio)).decode() if audio else "",
    )


def _mp3(audio: Audio) -> bytes:
    """What the models heard, in at most two channels. The file's own tags, such as where it was made, stay behind."""
    import soundfile

    mix = _MID_SIDE if audio.layout == "foa" else np.eye(audio.channels, dtype=np.float32)
    gain = _PEAK / max(_PEAK / _MAX_GAIN, *(float(np.abs(mix @ span).max()) for span in audio.spans()))
    encoded = io.BytesIO()
    # A constant rate is what lets a browser seek exactly.
    settings = {"format": "MP3", "bitrate_mode": "CONSTANT", "compression_level": _MP3_COMPRESSION}
    with soundfile.SoundFile(encoded, "w", SAMPLE_RATE, len(mix), **settings) as file:
        for span in audio.spans():
            file.write((mix @ span).T * gain)
    return encoded.getvalue()
