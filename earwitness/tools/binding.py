"""Make each tool a plain function of its arguments, as LangChain and the MCP SDK take them."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from earwitness.tools.analyses import Analyses
from earwitness.tools.browsing import events, list_recordings
from earwitness.tools.definitions import TOOLS
from earwitness.tools.describing import describe_scene
from earwitness.tools.following import extract, transcribe
from earwitness.tools.jobs import StillWorking
from earwitness.tools.querying import query
from earwitness.tools.results import UNITS, Result, printable
from soundscene.errors import EarwitnessError

File = Annotated[str, Field(description="An audio, video or scene file, exactly as the user named it. Add no folder.")]
ERROR_CHARACTERS = 1500
READING: tuple[Callable[..., Result], ...] = (
    *(describe_scene if tool.__name__ == describe_scene.__name__ else tool for tool in TOOLS),
    query,
    transcribe,
    events,
    list_recordings,
)
WRITING: tuple[Callable[..., Result], ...] = (extract,)
"""Offered only where the user has given a folder to write in."""


def bound_tools(analyses: Analyses, failure: type[Exception]) -> list[Callable[..., Result]]:
    """`failure` is the exception whose message the framework shows to the model."""
    return [_bound(tool, analyses, failure) for tool in (*READING, *(WRITING if analyses.extract_to else ()))]


def _bound(tool: Callable[..., Result], analyses: Analyses, failure: type[Exception]) -> Callable[..., Result]:
    signature = inspect.signature(tool)
    first, *parameters = signature.parameters.values()
    if is_about_one_file := first.annotation is not Analyses:
        parameters.insert(0, first.replace(name="file", annotation=File))

    def call(**arguments: Any) -> Result:
        try:
            return tool(analyses.of(arguments.pop("file")) if is_about_one_file else analyses, **arguments)
        except StillWorking as work:
            advice = "The analysis goes on in the background. Make the same call again for the result."
            return {"status": "working", "percent_done": int(100 * work.share_done), "advice": advice}
        except EarwitnessError as error:
            raise failure(printable(error)[:ERROR_CHARACTERS]) from error

    call.__name__, call.__doc__ = tool.__name__, " ".join(f"{tool.__doc__} {UNITS}".split())
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters} | {"return": Result}
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return call
