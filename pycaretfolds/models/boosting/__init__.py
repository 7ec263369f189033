"""Stochastic gradient boosting, as gbm does it."""

from pycaretfolds.models.boosting.model import GradientBoosting

__all__ = ["GradientBoosting"]
