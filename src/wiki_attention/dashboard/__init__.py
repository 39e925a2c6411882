"""The dashboard: its numbers as JSON, the server that gives them out, and the static copy."""
