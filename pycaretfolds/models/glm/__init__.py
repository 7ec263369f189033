"""caret's "glm": generalized linear models."""

from pycaretfolds.models.glm.model import GeneralizedLinear

__all__ = ["GeneralizedLinear"]
