"""Synthetic inputs of real size for `bench.older_tools`. Each is made once, and then kept."""
