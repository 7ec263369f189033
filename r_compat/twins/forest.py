"""The twins of `randomForest`, `importance` and `na_roughfix`."""

from typing import Any

import pycaretfolds
from r_compat.twins.direct import RFit, RFunction, r_fit
from r_compat.twins.inputs import Labels, table_of, vector_of
from r_compat.twins.packages import require_package
from r_compat.twins.settings import run
from r_compat.twins.signatures import overloaded, signed_like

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


@signed_like(overloaded(pycaretfolds.na_roughfix))
def na_roughfix(object: Any) -> Any:
    """Run R's ``na.roughfix``. Text and booleans go to R as factors."""
    require_package("randomForest", "na.roughfix")
    if isinstance(object, list) or len(getattr(object, "shape", ())) == 1:
        vector = vector_of(object, "object")
        return na_roughfix(vector.to_frame("object"))["object"].rename(vector.name)
    table = table_of(object, "object")
    found = run("roughly_fixed", table=table).set_axis(table.index).set_axis(table.columns, axis=1)
    for name, column in table.items():
        found[name] = Labels.of(column).vector(found[name].values)
    return found
