"""Recursive feature elimination, on the loop and the resamples that `train` uses."""
