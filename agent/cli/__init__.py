"""The command line: results on stdout, notices on stderr, and one clear line for an error."""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Sequence
from typing import NoReturn

import typer

from agent.cli.commands.ask import ask
from agent.cli.commands.batch import batch
from agent.cli.commands.cache import cache
from agent.cli.commands.describe import describe
from agent.cli.commands.evaluate import evaluate
from agent.cli.commands.events import events
from agent.cli.commands.extract import extract
from agent.cli.commands.listen import listen
from agent.cli.commands.make_benchmark import make_benchmark
from agent.cli.commands.mcp import mcp
from agent.cli.commands.report import report
from agent.cli.commands.simulate import simulate
from agent.cli.commands.train import train
from agent.cli.commands.transcribe import transcribe
from agent.cli.commands.watch import watch
from agent.cli.options import with_groups
from agent.cli.terminal import NoticeHandler
from soundscene.errors import EarwitnessError

app = typer.Typer(
    help="Hear where sounds are and how they move, and answer questions about them.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    ask,
    listen,
    events,
    watch,
    describe,
    transcribe,
    extract,
    report,
    batch,
    mcp,
    cache,
    simulate,
    make_benchmark,
    train,
    evaluate,
):
    app.command()(with_groups(command))

log = logging.getLogger("agent")
_notices = NoticeHandler()


def _skip_last_collection() -> None:
    # Triton, which transformers imports where torch brought it, would list on stderr each object that was not freed.
    if "triton" not in sys.modules:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal has a degree sign.
    for package in ("agent", "earwitness", "audionn"):
        logger = logging.getLogger(package)
        logger.addHandler(_notices)
        logger.setLevel(logging.INFO)
        logger.propagate = False

    if arguments is None:
        # Importing torch makes a million objects that stay, and the collector would keep walking through them.
        gc.set_threshold(200_000)
        atexit.register(_skip_last_collection)

    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        status = app(words or ["--help"], prog_name="earwitness", standalone_mode=False)
    except (EarwitnessError, OSError) as error:
        log.error("%s", error)
        status = 1
    except typer.Abort:
        status = 130
    except typer.TyperException as error:
        log.error("%s See --help.", error.format_message())
        status = 2
    sys.exit(status if isinstance(status, int) else 0)
