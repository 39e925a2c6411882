"""What leaves the tool: exports, data frames and their provenance."""
