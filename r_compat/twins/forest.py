"""The twins of `randomForest` and `importance`."""

from typing import Any

import pycaretfolds
from r_compat.twins.direct import RFit, RFunction, r_fit
from r_compat.twins.signatures import signed_like

_FOREST = RFunction(
    "randomForest",
    "randomForest",
    parts="forest_parts",
    prepare="forest_arguments",
    methods={"predict": "forest_prediction", "varImp": "forest_varimp"},
)


@signed_like(pycaretfolds.randomForest)
def randomForest(**arguments: Any) -> RFit:
    """Run R's ``randomForest``."""
    return _FOREST.run(**arguments)


@signed_like(pycaretfolds.importance)
def importance(x: object, args: tuple[object, ...], options: dict[str, Any]) -> Any:
    """Run the ``importance`` of the package that grew this forest."""
    by_position = dict(zip(("type", "class_", "scale"), args, strict=False))
    return r_fit(x, "x").call("own_importance", **by_position, **options)
