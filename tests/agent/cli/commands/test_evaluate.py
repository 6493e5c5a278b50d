import json

import pytest


@pytest.fixture
def evaluate(cli, tmp_path):
    def run(predictions, references):
        for name, clips in (("said", predictions), ("true", references)):
            (tmp_path / name).mkdir()
            for number, text in enumerate(clips):
                (tmp_path / name / f"{number}.csv").write_text(text)
        done = cli("evaluate", tmp_path / "said", tmp_path / "true", "--json")
        return tuple(json.loads(done.out)["macro"].values()), done.err

    return run


@pytest.mark.parametrize(
    ("predictions", "references", "scores"),
    [
        (["0,1,0,30,0"], ["0,1,0,150,0"], (0, 120, None)),
        (["0,1,0,50,0"], ["0,1,0,30,0"], (1, 20, None)),
        (["0,1,0,-0.8,0,0,3.0"], ["0,1,0,180,0,200"], (1, 0, 0.5)),
        (["0,1,0,-0.8,0,0"], ["0,1,0,180,0,200"], (1, 0, None)),
        (["0,1,0,30,0", ""], ["0,1,0,30,0"] * 2, (2 / 3, 0, None)),
        (["0,1,0,30,0"] * 2, ["0,1,0,30,0", ""], (2 / 3, 0, None)),
        (["frame,class,azimuth\n0,1,150"], ["0,1,0,30,40"], (0, 120, None)),
        (["0,1,0,150,10,200"], ["0,1,0,30,200,0"], (1, 0, 0)),
    ],
    ids=["back", "edge", "metres", "no distance", "nothing heard", "nothing there", "no height", "stereo references"],
)
def test_each_form_is_scored(evaluate, predictions, references, scores):
    assert evaluate(predictions, references) == (pytest.approx(scores), "")


def test_stereo_predictions_fold_ambisonic_references_with_a_notice(evaluate):
    scores, notice = evaluate(["0,1,0,30,200,0"], ["0,1,0,150,10,200"])
    assert (scores, "--format starss" in notice) == ((1, 0, 0), True)


def test_listen_can_save_what_is_scored_on_the_sphere(cli, tmp_path):
    (tmp_path / "clip.csv").write_text("0,1,0,150,10,200")
    assert cli("listen", tmp_path / "clip.csv", "--format", "starss").out.split()[1] == "0,1,0,150,10,200"
