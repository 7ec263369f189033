"""`rpart` and its functions, in R."""

import pycaretfolds
from pycaretfolds.core.arguments import public
from r_compat.twins.direct import RFit, RFunction, RResult, for_r, r_fit
from r_compat.twins.settings import run
from r_compat.twins.signatures import signed_like

_RPART = RFunction(
    "rpart",
    "rpart",
    parts="rpart_parts",
    prepare="rpart_arguments",
    methods={"varImp": "rpart_importance", "summary": "rpart_summary"},
    text_as_factors=True,
    takes_text_response=True,
)


@signed_like(pycaretfolds.rpart)
def rpart(model: bool, x: bool, y: bool, **given: object) -> RFit:
    """Run rpart's ``rpart``."""
    return _RPART.run(**given)


@signed_like(pycaretfolds.rpart_control)
def rpart_control(**given: object) -> dict[str, object]:
    """Run rpart's ``rpart.control``."""
    found = run("rpart_settings", arguments=for_r(given))
    return {name: values.item() if len(values) == 1 else values for name, values in found.items()}


@public
def prune(tree: RFit, cp: float) -> RFit:
    """Run rpart's ``prune``."""
    return r_fit(tree, "tree").changed("rpart_pruned", cp=cp)


@public
def printcp(x: RFit, digits: int = 5) -> RResult:
    """Run rpart's ``printcp``."""
    report: RResult = r_fit(x, "x").call("rpart_printcp", digits=digits)
    return report
