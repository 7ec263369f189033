"""Model files: ours, and those that R saved."""
