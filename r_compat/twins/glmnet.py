"""R's glmnet and cv.glmnet."""

from dataclasses import dataclass, replace
from typing import Any

import pycaretfolds
from pycaretfolds.rbase.stream import Seed
from r_compat.twins.direct import RFit, RFunction
from r_compat.twins.inputs import table_of, vector_of
from r_compat.twins.signatures import signed_like

_METHODS = {"predict": "glmnet_prediction", "coef": "glmnet_coef", "varImp": "glmnet_importance"}
_GLMNET = RFunction("glmnet", "glmnet", "glmnet_parts", "glmnet_arguments", _METHODS, True)
_CV_GLMNET = replace(
    _GLMNET, name="cv.glmnet", parts="cv_glmnet_parts", prepare="cv_glmnet_arguments"
)


@dataclass(frozen=True, eq=False, repr=False)
class RElasticNetPath(RFit):
    """A path that R fitted. Its ``predict`` takes ``s`` by position, and R's ``newx``."""

    def predict(
        self, newdata: object = None, *args: object, seed: Seed = None, **options: Any
    ) -> Any:
        options |= dict(zip(("s", "type", "exact"), args, strict=False))
        rows = options.pop("newx", newdata)
        if "x" in options and "y" in options:
            options |= {"x": table_of(options["x"], "x"), "y": vector_of(options["y"], "y")}
        if str(options.get("type")).startswith(("co", "n")):  # these are not per row
            return self.call("predict", **options)
        return super().predict(rows, **options)


@signed_like(pycaretfolds.glmnet)
def glmnet(**arguments: Any) -> RElasticNetPath:
    """Run R's ``glmnet``."""
    return RElasticNetPath(**vars(_GLMNET.run(**arguments)))


@signed_like(pycaretfolds.cv_glmnet)
def cv_glmnet(options: dict[str, Any], **arguments: Any) -> RElasticNetPath:
    """Run R's ``cv.glmnet``."""
    fit = _CV_GLMNET.run(**arguments | options | {"parallel": None})
    parts = dict(fit.parts)
    if not arguments["keep"]:
        del parts["fit_preval"]
    return RElasticNetPath(parts, fit.printout, fit.fit, fit.origin)
