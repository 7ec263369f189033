"""Regression on a few components: partial least squares and principal components."""

from pycaretfolds.models.components.model import PartialLeastSquares, PrincipalComponents

__all__ = ["PartialLeastSquares", "PrincipalComponents"]
