"""Make each tool a plain function of a file name, as LangChain and the MCP SDK take them."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from earwitness.tools.analyses import Analyses, StillWorking
from earwitness.tools.definitions import TOOLS, UNITS, Result
from soundscene.errors import EarwitnessError

File = Annotated[str, Field(description="An audio, video or scene file, exactly as the user named it. Add no folder.")]
ERROR_CHARACTERS = 1500


def bound_tools(analyses: Analyses, failure: type[Exception]) -> list[Callable[..., Result]]:
    """`failure` is the exception whose message the framework shows to the model."""
    return [_bound(tool, analyses, failure) for tool in TOOLS]


def _bound(tool: Callable[..., Result], analyses: Analyses, failure: type[Exception]) -> Callable[..., Result]:
    def call(file: str, **arguments: Any) -> Result:
        try:
            return tool(analyses.of(file), **arguments)
        except StillWorking as work:
            advice = "The analysis goes on in the background. Make the same call again for the result."
            return {"status": "working", "percent_done": int(100 * work.share_done), "advice": advice}
        except EarwitnessError as error:
            raise failure(str(error)[:ERROR_CHARACTERS]) from error

    signature = inspect.signature(tool)
    analysis, *others = signature.parameters.values()
    parameters = [analysis.replace(name="file", annotation=File), *others]
    call.__name__, call.__doc__ = tool.__name__, f"{tool.__doc__} {UNITS}"
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters} | {"return": Result}
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return call
