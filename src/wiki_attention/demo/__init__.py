"""A small synthetic source in the true dump formats."""
