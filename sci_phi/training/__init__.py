"""Training the acoustics estimator and the Sci-Phi language model."""
