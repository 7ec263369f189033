"""caret's "glmnet": the lasso, ridge regression and the elastic nets between them."""

from pycaretfolds.models.glmnet.model import ElasticNet

__all__ = ["ElasticNet"]
