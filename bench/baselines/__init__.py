"""What people do without this tool. Each module is a process of its own: `python -m bench.baselines.NAME`."""
