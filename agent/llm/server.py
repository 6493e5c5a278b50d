"""Where the Ollama server is, and what it says about a model."""

import ipaddress
import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from soundscene.errors import InputError, ModelError

DEFAULT_LLM = "deepseek-r1:7b"
DEFAULT_TIMEOUT_S = 600.0
DEFAULT_CONTEXT_TOKENS = 8192
MIN_CONTEXT_TOKENS = 4096

_DEFAULT_URL = "http://127.0.0.1:11434"
_NOT_AN_ADDRESS = "--host or OLLAMA_HOST is not an address such as 127.0.0.1:11434; correct it."
_CONNECT_TIMEOUT_S = 2.0
_PROBE_TIMEOUT_S = 5.0


class ServerError(ModelError):
    """The server is gone, hangs or cannot run the model, so the next question would fail too."""


@dataclass(frozen=True)
class Ollama:
    """A model on an Ollama server. With no `host`, OLLAMA_HOST names the server, or else it is on this machine."""

    model: str = DEFAULT_LLM
    host: str | None = field(default=None, repr=False)
    timeout_s: float = field(default=DEFAULT_TIMEOUT_S, repr=False)
    context_tokens: int = DEFAULT_CONTEXT_TOKENS
    think: bool = True
    """False forbids a model that can think to do so, which on a CPU saves minutes a question."""

    def __post_init__(self) -> None:
        if not (self.model.strip() and 0 < self.timeout_s < 1e6 and self.context_tokens >= MIN_CONTEXT_TOKENS):
            raise InputError(
                f"Give --llm a name, --timeout some seconds, and --context-tokens {MIN_CONTEXT_TOKENS} or more."
            )

    @property
    def url(self) -> str:
        """As the `ollama` package reads the address, but with the login, which it drops."""
        text = (self.host or os.environ.get("OLLAMA_HOST") or "").strip()
        if not text:
            return _DEFAULT_URL  # Importing the package takes longer than many an answer.
        try:
            from ollama._client import _parse_host  # The import itself fails on a bad OLLAMA_HOST.

            parts = urlsplit(_parse_host(text))
            login, at, _ = urlsplit(text if "://" in text else f"//{text}").netloc.rpartition("@")
        except Exception as error:  # The package's own client raises urllib's errors and httpx's.
            raise ServerError(_NOT_AN_ADDRESS) from error
        if parts.scheme not in ("http", "https") or text.endswith("://"):
            raise ServerError(_NOT_AN_ADDRESS)
        name, _, port = parts.netloc.rpartition(":")
        name = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(name, name)  # Where the server listens, not where it is.
        return parts._replace(netloc=f"{login}{at}{name}:{port}").geturl()

    @property
    def address(self) -> str:
        """The server's name for messages: never with a password."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def http_options(self, timeout_s: float) -> dict[str, Any]:
        """Options for httpx. A question for this machine must not travel by way of a proxy or a redirect."""
        import httpx

        name = urlsplit(self.url).hostname or ""
        try:
            is_local = ipaddress.ip_address(name).is_loopback
        except ValueError:
            is_local = name == "localhost"
        timeout = httpx.Timeout(timeout_s, connect=min(timeout_s, _CONNECT_TIMEOUT_S))
        return {"timeout": timeout, "trust_env": not is_local, "follow_redirects": False}

    def find_model(self) -> ServedModel:
        """Ask the server about the model. This does not load it."""
        import httpx

        options = self.http_options(min(self.timeout_s, _PROBE_TIMEOUT_S))
        try:
            response = httpx.post(f"{self.url}/api/show", json={"model": self.model}, **options)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise ServerError(
                f"No Ollama server answers at {self.address}; start one with `ollama serve`, or use --reasoner builtin."
            ) from error
        try:
            details = response.json()
            if response.status_code in (400, 404):
                raise ServerError(
                    f"Ollama at {self.address} has no model {self.model!r}; "
                    f"run `ollama pull {self.model}`, or name another with --llm."
                )
            response.raise_for_status()
            limits = [int(n) for key, n in details.get("model_info", {}).items() if key.endswith(".context_length")]
            thinks = self.think and "thinking" in details.get("capabilities", ())
        except (httpx.HTTPError, ValueError, TypeError, AttributeError) as error:
            raise ServerError(
                f"{self.address} did not answer as Ollama does (HTTP {response.status_code}); check --host."
            ) from error
        return ServedModel(self, min([self.context_tokens, *limits]), thinks, str(details.get("modified_at")))


@dataclass(frozen=True)
class ServedModel:
    """A model that the server has."""

    settings: Ollama
    context_tokens: int
    thinks: bool
    modified_at: str
