"""Checks on the themes: their coverage, their sensitivity to the rules, and their agreement with labels."""
