"""The Sci-Phi language model."""
