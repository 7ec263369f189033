"""Real data sets as R's packages ship them. Each package's help page credits the collectors."""

import functools

from support import codec
from support.plugin import RECORDED

PACKAGES = {
    **dict.fromkeys(["airquality", "iris", "longley", "mtcars", "swiss"], "datasets"),
    **dict.fromkeys(["esoph", "ToothGrowth", "warpbreaks"], "datasets"),
    **dict.fromkeys(["BostonHousing", "Glass", "PimaIndiansDiabetes", "Servo"], "mlbench"),
    **dict.fromkeys(["BreastCancer", "Sonar", "Vehicle"], "mlbench"),
    **dict.fromkeys(["birthwt", "Cars93", "quine", "UScrime"], "MASS"),
    "GermanCredit": "caret",
    "Sacramento": "caret",
    "gasoline": "pls",
    "spam": "kernlab",
    "tips": "reshape2",
}

# Matrix columns (gasoline's 401 wavelengths for 60 rows) are spread out, with plain names.
EXPORT = """function(name, package) {
    found <- new.env()
    data(list = name, package = package, envir = found)
    table <- do.call(data.frame, lapply(found[[name]], function(column)
        if (is.matrix(column)) unclass(column) else column))
    rownames(table) <- NULL
    if (name == "spam") table["type"] else table
}"""


def path_of(name):
    return RECORDED / "datasets" / f"{name}.json"


@functools.cache
def _load(name):
    return codec.decode(codec.read(path_of(name)))


def dataset(name):
    """Return a fresh copy, with R's factors as Categoricals."""
    return _load(name).copy()
