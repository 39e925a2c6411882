"""Where bytes come from: a folder or an HTTP server laid out like Wikimedia's."""
