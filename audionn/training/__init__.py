"""The Lightning loop, the optimiser and the corpus. Only training imports this."""
