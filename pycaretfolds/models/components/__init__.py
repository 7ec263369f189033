"""Regression on a few components: partial least squares and principal components."""
