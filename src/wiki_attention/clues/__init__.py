"""Evidence on why a page was read on a day. Each clue is a sentence with its numbers, and none states a cause."""
