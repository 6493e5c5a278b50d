"""The paper's grounding model, WSTAG, and the choice of grounding for the paper's gate."""
