"""Counts from Wikimedia's web APIs, in the shapes in which the answers get them from the store."""
