"""k-nearest neighbours, with R's treatment of tied distances and tied votes."""

from pycaretfolds.models.knn.model import NearestNeighbours

__all__ = ["NearestNeighbours"]
