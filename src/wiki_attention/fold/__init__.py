"""Every page's views, with redirects folded in. Each stored month is folded once, and answers read the result."""
