"""A model declares all that the rest of the package needs to know of it."""

import dataclasses
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import Model, train, trainControl
from pycaretfolds.models.registry import METHODS, model_class
from support.datasets import dataset

ROOT = Path(__file__).parents[2]


def is_plain(value):
    if isinstance(value, Model) or (callable(value) and not dataclasses.is_dataclass(value)):
        return False
    if dataclasses.is_dataclass(value):
        return all(is_plain(getattr(value, one.name)) for one in dataclasses.fields(value))
    if isinstance(value, Mapping | list | tuple):
        return all(map(is_plain, value.values() if isinstance(value, Mapping) else value))
    if isinstance(value, np.ndarray | pd.Series):
        return value.dtype != object
    return value is None or np.isscalar(value)


@pytest.mark.parametrize("method", METHODS)
def test_a_fit_is_plain_data(method):
    flowers = dataset("iris")
    formula = "Sepal.Length ~ ." if "regression" in model_class(method).tasks else "Species ~ ."
    options = {"linout": True} if method == "nnet" else {}
    model = train(
        formula, flowers, method, trControl=trainControl("cv", 2), tuneLength=1, **options
    )
    assert is_plain(model.predictor.fit)


@pytest.mark.parametrize("method", METHODS)
def test_declared_packages_are_those_that_caret_loads(r, method):
    code = "function(method) as.character(caret::getModelInfo(method, regex = FALSE)[[1]]$library)"
    needed = set(r(code, method)) - {"Matrix", "plyr"}  # glmnet and caret bring these
    assert set(model_class(method).r_packages) == needed


def test_train_and_verify_single_out_no_method():
    folders = [ROOT / "pycaretfolds" / "training", ROOT / "r_compat"]
    names = "|".join(METHODS)
    comparison = re.compile(rf"""(method|name) (==|!=|in|not in) [(\[{{]?["']({names})["']""")
    files = [file for folder in folders for file in folder.rglob("*.py")]
    assert [file.name for file in files if comparison.search(file.read_text("utf-8"))] == []
