"""Stochastic gradient boosting, as gbm does it."""
