"""Numbers made from the store: series, baselines, events and rankings."""
