"""What is kept on disk: the snapshot, the views, and which page each stored row stands for."""
