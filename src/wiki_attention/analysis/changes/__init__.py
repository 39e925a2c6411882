"""What changed: themes against their baselines, events, and the pages behind them."""
