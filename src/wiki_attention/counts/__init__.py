"""What the answers share: pages by day, theme series, rankings, baselines, the bot rule and known breaks."""
