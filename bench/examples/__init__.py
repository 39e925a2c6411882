"""The built-in examples: how their table is derived, and how well and how fast themes are learnt from them."""
