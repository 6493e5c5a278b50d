import json

import pytest


def test_a_local_cluster_gives_the_same_tracks_and_errors(cli, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps the cluster on loopback.
    cluster_utils = pytest.importorskip("ray.cluster_utils", reason="needs the ray extra")
    (tmp_path / "broken.wav").write_text("no audio")
    inputs = (examples / "walk_up.flac", tmp_path / "broken.wav", examples / "two_talkers.flac", "--json")
    head = {"num_cpus": 1, "num_gpus": 0, "include_dashboard": False, "object_store_memory": 100_000_000}
    cluster = cluster_utils.Cluster(initialize_head=True, head_node_args=head)
    try:
        spread = cli("listen", *inputs, "--ray", cluster.address)
    finally:
        cluster.shutdown()
    alone = cli("listen", *inputs)

    def labels(run):
        return [[track["label"] for track in json.loads(line)["tracks"]] for line in run.out.splitlines()]

    assert (spread.status, labels(spread)) == (1, labels(alone))
    assert len(labels(alone)) == 2
    assert alone.err.splitlines()[0] in spread.err
