"""Results as strict JSON, with null for what is missing or infinite."""

import dataclasses
import math
from typing import Any

import pandas as pd

from pycaretfolds.resampling.folds import Folds, TimeSlices

_FIELDS = ("formula", "n_incomplete", "method", "metric")
_TABLES = ("results", "pooled", "bestTune", "resample", "failures")


def record_of(result: Any) -> dict[str, Any]:
    """Describe folds, time slices, a kfoldLM or a trained model."""
    if isinstance(result, TimeSlices):
        return {
            "base": 0,
            "n_rows": result.train.n_rows,
            "train": _rows(result.train),
            "test": _rows(result.test),
        }
    record: dict[str, Any] = dataclasses.asdict(result.provenance)
    if isinstance(result, Folds):
        return record | {
            "base": 0,
            "n_rows": result.n_rows,
            "side": result.side,
            "folds": _rows(result),
        }
    record |= {name: getattr(result, name) for name in _FIELDS if hasattr(result, name)}
    return record | {
        name: _lines(getattr(result, name)) for name in _TABLES if hasattr(result, name)
    }


def _rows(folds: Folds) -> dict[str, list[int]]:
    return {name: rows.tolist() for name, rows in folds.items()}


def _lines(table: pd.DataFrame | None) -> list[dict[Any, Any]]:
    return [
        {
            name: None if isinstance(value, float) and not math.isfinite(value) else value
            for name, value in line.items()
        }
        for line in ([] if table is None else table.to_dict("records"))
    ]
