"""Benchmarks: a synthetic corpus, baselines, and drivers that time the product beside them."""
