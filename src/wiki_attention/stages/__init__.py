"""The pipeline's steps. Each skips what is current and redoes what its inputs outdated."""
