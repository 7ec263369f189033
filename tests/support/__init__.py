"""Helpers for the tests: recorded and live R, data sets and comparisons."""
