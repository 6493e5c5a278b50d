"""Bounds on what a result or an error repeats of its input, since a language model may have to read it."""

MAX_SOURCES = 12
LABEL_CHARACTERS, WARNING_CHARACTERS = 80, 300


def cut(text: str | None, characters: int) -> str | None:
    return text if text is None or len(text) <= characters else f"{text[:characters]}… (cut short)"
