"""Training of WSTAG. Imports Lightning, so only `train` imports it."""
