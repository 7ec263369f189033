"""Random forests by randomForest's rules, with random numbers of their own."""

from pycaretfolds.models.forest.model import RandomForest

__all__ = ["RandomForest"]
