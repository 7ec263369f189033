"""The data that is timed."""

from pathlib import Path

import numpy as np
import pandas as pd

import pycaretfolds as pcf

EXAMPLES = Path(__file__).parents[1] / "examples" / "data"


def boston() -> pd.DataFrame:
    return pcf.read_table(EXAMPLES / "BostonHousing.csv").rename(columns={"medv": "y"})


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
