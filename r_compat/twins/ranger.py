"""The twin of `ranger`."""

from dataclasses import dataclass, fields
from typing import Any

import pycaretfolds
from pycaretfolds.rbase.stream import Seed, Stream
from r_compat.twins.direct import RFit, RFunction
from r_compat.twins.inputs import table_of
from r_compat.twins.signatures import signed_like

_RANGER = RFunction(
    "ranger",
    "ranger",
    parts="ranger_parts",
    prepare="ranger_arguments",
    methods={"predict": "ranger_prediction"},
)


def _seed_argument(seed: Seed) -> dict[str, Any]:
    """A number is ranger's own seed, and anything else the stream that it draws one from."""
    return {"seed" if seed is None or isinstance(seed, Stream) else "own_seed": seed}


@dataclass(frozen=True, eq=False, repr=False)
class RRanger(RFit):
    """A forest that R's ranger grew."""

    def predict(
        self, newdata: object = None, *args: object, seed: Seed = None, **options: Any
    ) -> Any:
        rows = options.pop("data", newdata)
        return super().predict(rows, *args, **_seed_argument(seed), **options)


@signed_like(pycaretfolds.ranger)
def ranger(
    seed: Seed,
    na_action: str,
    case_weights: object,
    dependent_variable_name: str | None,
    **given: Any,
) -> RFit:
    """Run R's ``ranger``."""
    if given["formula"] is None and dependent_variable_name is not None:
        table = table_of(given.pop("data"), "data")
        given |= {
            "x": table.drop(columns=dependent_variable_name),
            "y": table[dependent_variable_name],
        }
    rule = str(na_action).replace("_", ".")
    fit = _RANGER.run(**given, **_seed_argument(seed), own_na_action=rule, weights=case_weights)
    return RRanger(*(getattr(fit, one.name) for one in fields(fit)))
