"""Wikimedia's web APIs as a source of counts for answers."""
