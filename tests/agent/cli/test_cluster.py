import json
import socket
from importlib.util import find_spec

import pytest


@pytest.fixture(scope="module")
def addresses():
    """Of one local node: its own, and that of its server for Ray's client."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps the cluster on loopback.
        # Ray forks a server for each client, and gRPC's fork handlers now and then kill it.
        patch.setenv("GRPC_ENABLE_FORK_SUPPORT", "0")
        cluster_utils = pytest.importorskip("ray.cluster_utils", reason="needs the ray extra")
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        head = {"num_cpus": 1, "num_gpus": 0, "include_dashboard": False, "object_store_memory": 100_000_000}
        cluster = cluster_utils.Cluster(initialize_head=True, head_node_args=head | {"ray_client_server_port": port})
        try:
            yield {"node": cluster.address, "client": f"ray://127.0.0.1:{port}"}
        finally:
            cluster.shutdown()


@pytest.mark.parametrize("way_in", ["node", "client"])
def test_a_local_cluster_gives_the_same_tracks_and_errors(cli, examples, tmp_path, addresses, way_in):
    (tmp_path / "broken.wav").write_text("no audio")
    inputs = (examples / "walk_up.flac", tmp_path / "broken.wav", examples / "two_talkers.flac", "--json")
    spread = cli("listen", *inputs, "--ray", addresses[way_in])
    alone = cli("listen", *inputs)

    def labels(run):
        return [[track["label"] for track in json.loads(line)["tracks"]] for line in run.out.splitlines()]

    assert (spread.status, labels(spread)) == (1, labels(alone))
    assert len(labels(alone)) == 2
    assert alone.err.splitlines()[0] in spread.err


def test_a_cluster_on_another_release_is_one_line(cli, examples, addresses, monkeypatch):
    monkeypatch.setattr("ray.__version__", "2.0.0")
    run = cli("listen", examples / "walk_up.flac", "--ray", addresses["node"])
    assert run.status == 1
    assert "Cannot join the Ray cluster" in run.err and "2.0.0" in run.err


@pytest.mark.parametrize("missing", ["ray", "grpc"])
def test_a_missing_package_names_the_extra(cli, examples, addresses, monkeypatch, missing):
    monkeypatch.setattr("agent.cli.cluster.find_spec", lambda name: None if name == missing else find_spec(name))
    run = cli("listen", examples / "walk_up.flac", "--ray", addresses["client"])
    assert run.status == 1
    assert "pip install '.[ray]'" in run.err
