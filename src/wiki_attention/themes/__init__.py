"""From seed categories to each article's weights."""
