"""Rankings of all pages over a range of days."""
