"""Chosen pages: which ones a user means, and their views."""
