"""Classification and regression trees, grown and pruned as rpart does."""

from pycaretfolds.models.rpart.model import Tree

__all__ = ["Tree"]
