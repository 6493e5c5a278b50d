"""Scene narration: the room, the background and each source, measured or written by the Sci-Phi language model."""

from typing import Literal

Narrator = Literal["measured", "language"]

ACOUSTICS_FILE_NAME = "acoustics.safetensors"
LANGUAGE_FILE_NAME = "sci_phi.safetensors"
