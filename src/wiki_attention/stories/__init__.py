"""Stories: the bursts of single pages, and which of them belong together."""
