"""`kfoldLM` and its result."""
