"""The data that is timed, and the timing of reading it from files."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Case, InR, r_function

import pycaretfolds as pcf
from r_compat import session

EXAMPLES = Path(__file__).parents[1] / "examples" / "data"
SCRATCH = tempfile.TemporaryDirectory()


def boston() -> pd.DataFrame:
    return pcf.read_table(EXAMPLES / "BostonHousing.csv").rename(columns={"medv": "y"})


def boston_from_pandas() -> pd.DataFrame:
    """pandas keeps each column apart, which makes taking rows slower."""
    return pd.read_csv(EXAMPLES / "BostonHousing.csv").rename(columns={"medv": "y"})


def pima() -> pd.DataFrame:
    table = pcf.read_table(EXAMPLES / "PimaIndiansDiabetes.csv").rename(columns={"diabetes": "y"})
    return table.astype({"y": "category"})


def numbers(n: int) -> pd.Series:
    return pd.Series(np.random.default_rng(0).normal(size=n))


def labels(n: int, classes: int = 5) -> pd.Series:
    names = pd.Series([f"class {number}" for number in range(classes)])
    return names.take(np.random.default_rng(0).integers(classes, size=n)).reset_index(drop=True)


def regression(n: int, p: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((p + 1, n)).T, copy=False).add_prefix("x")
    table = table.rename(columns={f"x{p}": "y"})
    return table.assign(y=table["y"] + table.iloc[:, : min(p, 8)].sum(axis=1))


def classification(n: int, p: int) -> pd.DataFrame:
    table = regression(n, p)
    return table.assign(y=pd.Categorical.from_codes((table["y"] > 0).astype(int), ["no", "yes"]))


def with_factor(n: int, levels: int) -> pd.DataFrame:
    return regression(n, 5).assign(g=labels(n, levels))


def with_rare_levels(n: int, levels: int) -> pd.DataFrame:
    """Forty levels have one row each, so nearly every training set lacks some."""
    table = with_factor(n, levels - 40)
    table.loc[:39, "g"] = [f"rare {number}" for number in range(40)]
    return table


def with_gaps(n: int, p: int) -> pd.DataFrame:
    table = regression(n, p)
    return table.assign(x0=table["x0"].where(np.arange(n) % 20 > 0))


def predictors(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns="y")


@functools.cache
def saved_by_r(kind: str, n: int, extension: str) -> str:
    """Have R save a table of ten numbers, or of numbers, gaps, labels and identifiers."""
    table = regression(n, 9).round(6)
    if kind == "mixed":
        table = with_gaps(n, 6).round(6).assign(g=labels(n), id=[f"id {at}" for at in range(n)])
    path = str(Path(SCRATCH.name, f"{kind}{n}{extension}"))
    write = "write.csv(x, y, row.names = FALSE)" if extension == ".csv" else "saveRDS(x, y)"
    session.call(r_function(f"function(x, y) {write}"), table, path)
    return path


def readers(kind: str, n: int, extension: str):
    path = saved_by_r(kind, n, extension)
    ours, theirs = (
        (pcf.read_csv, "read.csv") if extension == ".csv" else (pcf.read_table, "readRDS")
    )
    return {"ours": lambda: ours(path)["y"].sum(), theirs: InR(f"sum({theirs}(x)$y)", path)}


def cases():
    for name, extension in (("`read_csv`", ".csv"), ("`read_table` of .rds", ".rds")):
        for kind, size, n in (
            ("numbers", "small", 500),
            ("numbers", "large", 300_000),
            ("mixed", "large", 300_000),
        ):
            target = {"read.csv": 3} if size == "large" else {}
            build = functools.partial(readers, kind, n, extension)
            yield Case(f"{name}, {n:,} rows, {kind}", size, build, target)
