"""Our own fits, built from the numbers in a model that R saved. Nothing in a file is run."""
