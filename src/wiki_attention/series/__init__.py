"""The views of the themes and their seeds, from the fold and the weights."""
