"""What leaves the tool: exports, the dashboard's server and the static site."""
