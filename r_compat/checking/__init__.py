"""Comparing two results, and reporting the outcome. Only `verification` needs R."""
