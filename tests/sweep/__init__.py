"""Seeded calls of `train` and `kfoldLM` on messy tables, each run here and in R, and compared."""
