"""Rules on plain arrays of views, whatever their source: baselines, rises, bots, effects and breaks."""
