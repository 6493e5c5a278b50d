"""Time and peak memory of everything that users call, with the peers in the same run. Use an idle machine.

python benchmarks/speed.py SOUNDS/index.csv [--peer PEER] [--llm NAME] [--seconds 5 --seconds 60] [--only listen]

The long inputs are hard ones: scenes of the standard test end to end, a minute each.
"""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import soundfile
import typer
from in_process import STEREO, against_peers, simulation, training_step
from mcp import Client, StdioServerParameters

from soundscene.audio import SAMPLE_RATE
from soundscene.geometry import FRAMES_PER_S
from soundscene.io.files import write_scene
from soundscene.simulator.scenes import Simulator
from soundscene.simulator.sounds import SoundBank
from soundscene.simulator.standard import read_test_bank, standard_recipe

QUESTION = "did the speaker move closer?"
SCENE_S = 60

AGENT = [sys.executable, "-m", "agent"]
TOOL_CALL = "from earwitness.tools import make_tools; make_tools()[0].invoke({'file': 'clip.wav'})['sources']"
# A child starts with its parent's peak memory, so a small process starts the one that is measured.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
COMMANDS = {
    "ask": [*AGENT, "ask", "clip.wav", QUESTION, "--reasoner", "builtin", "--no-cache"],
    "listen": [*AGENT, "listen", "clip.wav"],
    "describe": [*AGENT, "describe", "clip.wav"],
    "report": [*AGENT, "report", "clip.wav", "--out", "page.html", "--no-cache"],
    "tool": [sys.executable, "-c", TOOL_CALL],
}


def timed(name: str, command: list[str], folder: Path, repeats: int) -> None:
    runs = [
        subprocess.run([sys.executable, "-c", MEASURE, *command], cwd=folder, capture_output=True)
        for _ in range(repeats)
    ]
    if failed := [run for run in runs if run.returncode]:
        sys.exit(failed[0].stderr.decode())
    seconds, megabytes = zip(*(map(float, run.stdout.split()) for run in runs), strict=True)
    print(f"{name}: {median(seconds):.1f} s, {max(megabytes):.0f} MB", flush=True)


def write_clip(bank: SoundBank, seconds: int, path: Path) -> None:
    """A brief clip is of a talker, so that `describe` has words to write down."""
    recipe = replace(standard_recipe(bank, STEREO), frames=min(seconds, SCENE_S) * FRAMES_PER_S)
    if seconds < SCENE_S:
        recipe = replace(recipe, labels={"male speech": 1, "female speech": 1}, source_counts={2: 1})
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 2) as file:
        for scene in islice(Simulator(bank, [], recipe, list(b"speed")), -(-seconds // SCENE_S)):
            file.write(scene.audio.samples.T)


async def mcp_calls(name: str, folder: Path) -> None:
    start = time.perf_counter()
    server = StdioServerParameters(command=AGENT[0], args=[*AGENT[1:], "mcp"], cwd=folder, env=dict(os.environ))
    async with Client(server) as client:
        while "sources" not in (await client.call_tool("list_sources", {"file": "clip.wav"})).structured_content:
            pass
        first = time.perf_counter()
        await client.call_tool("source_motion", {"file": "clip.wav", "source": 0})
        print(
            f"{name}: {first - start:.1f} s from the start; a second call {time.perf_counter() - first:.3f} s",
            flush=True,
        )


def batch(bank: SoundBank, folder: Path) -> None:
    for number, scene in enumerate(islice(Simulator(bank, [], standard_recipe(bank, STEREO), list(b"speed")), 700)):
        write_scene(scene.truth(), folder / "scenes" / f"{number}.json")
    subprocess.run(
        [*AGENT, "make-benchmark", "scenes", "--out", "q.jsonl"], cwd=folder, check=True, capture_output=True
    )
    count = len((folder / "q.jsonl").read_bytes().splitlines())
    command = [*AGENT, "batch", "q.jsonl", "--clips", "scenes", "--out", "a.jsonl", "--reasoner", "builtin"]
    timed(f"batch, {count} questions", command, folder, 1)


def main(
    manifest: Path,
    peer: Annotated[Path | None, typer.Option(help="The folder of SELDnet's checkpoint and scaler.")] = None,
    llm: Annotated[str | None, typer.Option(help="An Ollama model, to time `--reasoner paper`.")] = None,
    seconds: Annotated[list[int] | None, typer.Option(help="Default: 5, 60 and 3600.")] = None,
    only: Annotated[list[str] | None, typer.Option(help="The first word of the lines to measure.")] = None,
) -> None:
    bank = read_test_bank(manifest)

    def trials(folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
        for length in seconds or (5, 60, 3600):
            write_clip(bank, length, folder / "clip.wav")
            commands = dict(COMMANDS)
            if llm and length == 5:
                commands["paper"] = [
                    *AGENT,
                    "ask",
                    "clip.wav",
                    QUESTION,
                    "--reasoner",
                    "paper",
                    "--llm",
                    llm,
                    "--no-cache",
                ]
            for name, command in commands.items():
                repeats = 3 if length < SCENE_S and name != "paper" else 1
                yield name, partial(timed, f"{name}, {length} s", command, folder, repeats)
            yield "mcp", partial(lambda title: asyncio.run(mcp_calls(title, folder)), f"mcp, {length} s")
        yield "batch", partial(batch, bank, folder)
        yield "peers", partial(against_peers, bank, peer, folder)
        yield "simulate", partial(simulation, bank)
        yield "train", partial(training_step, bank)

    with TemporaryDirectory() as folder:
        for name, trial in trials(Path(folder)):
            if not only or name in only:
                trial()


if __name__ == "__main__":
    typer.run(main)
