"""Linear and quadratic discriminant analysis, as R's MASS package has them."""

from pycaretfolds.models.discriminant.lda import LinearDiscriminant
from pycaretfolds.models.discriminant.qda import QuadraticDiscriminant

__all__ = ["LinearDiscriminant", "QuadraticDiscriminant"]
