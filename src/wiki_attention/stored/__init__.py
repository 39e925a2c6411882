"""The store as a source of counts for answers."""
