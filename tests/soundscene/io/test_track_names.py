import pytest

from soundscene.io.channels import Selection, Stream, readings_of
from soundscene.io.track_names import TrackName


@pytest.mark.parametrize(
    ("names", "layout", "heard"),
    [
        ("Ambi1,Ambi2,Ambi3,Ambi4", "ambix", [0, 1, 2, 3]),
        ("Y,Z,X", "mono", [0, 1, 2]),
        ("L1,L2,R2,R1", "stereo", [0, 3]),
        ("Rear L,Rear R,Front L,Front R", "stereo", [2, 3]),
        ("Rch,Lch", "stereo", [1, 0]),
        ("Lf,Rf,Ls,Rs", "mono", [0, 1, 2, 3]),
    ],
)
def test_only_tracks_that_belong_together_are_heard_together(names, layout, heard):
    (reading,) = readings_of([Stream(1, [TrackName(name) for name in names.split(",")])], Selection())
    assert (reading.layout, [channel.position for channel in reading.channels]) == (layout, heard)
