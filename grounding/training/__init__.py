"""Training of the grounding model and the recogniser. Imports Lightning, so only `train` imports it."""
