"""Benchmarks of stories: `score` measures how right they are, and `speed` how quickly they are found."""
