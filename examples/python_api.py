"""Listen, describe and ask, from Python."""

from pathlib import Path

import soundfile

import agent
import earwitness

clip = Path(__file__).with_name("two_talkers.flac")

samples, rate = soundfile.read(clip)
scene = earwitness.listen(samples.T, rate)
for track in scene.tracks:
    print(f"{track.label}: first heard at {track.azimuth_deg[0]}° (positive is left)")

print(earwitness.describe(clip, scene=scene).text)
print(agent.ask(scene, "which way does the woman move?", reasoner="builtin").text)
