"""Bytes to columns: the files that Wikimedia publishes and that users bring."""
