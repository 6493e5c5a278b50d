"""How loud the page plays a recording."""

import base64
import io
import re

import numpy as np
import pytest
import soundfile

from earwitness import Audio
from earwitness.report import report_page
from tests.tracks import scene


@pytest.mark.parametrize(("peak_db", "played_db"), [(-90, -70), (-45, -25), (-12, -1), (6, -1)])
def test_a_recording_is_raised_by_at_most_20_db(peak_db, played_db):
    tone = np.sin(np.arange(16_000, dtype="f") / 4) * 10 ** (peak_db / 20)
    page = report_page("a.wav", scene(), Audio(np.stack([tone, tone]), "stereo"))
    played, _ = soundfile.read(io.BytesIO(base64.b64decode(re.search(r"[\w+/]{2000,}=*", page)[0])))
    assert 20 * np.log10(played[4000:12_000].std() * 2**0.5) == pytest.approx(played_db, abs=1)
