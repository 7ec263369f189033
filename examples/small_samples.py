"""Tune ridge regression on a few rows: does one pooled R² choose better than a mean over folds?

Each seed draws some rows of scikit-learn's diabetes data, sorts them by the outcome, tunes the
penalty in several ways, and tests each chosen model on all the other rows.
"""

import argparse
import itertools
import warnings

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold

from pycaretfolds import (
    R2,
    RMSE,
    CaretWarning,
    createFolds,
    defaultSummary,
    sample,
    set_seed,
    train,
    trainControl,
)

GRID = {"alpha": 0, "lambda": np.logspace(0, 4, 9)}


def traditional(data, lev=None, model=None):
    """Score as scikit-learn does."""
    return {"R2": R2(data["pred"], data["obs"], "traditional")}


SCORES = {
    "1 - SSE/SST": ("R2", traditional),
    "squared correlation": ("Rsquared", defaultSummary),
    "RMSE": ("RMSE", defaultSummary),
}


def errors_on_new_rows(data, rows, k, seed):
    """Return the test RMSE after each way of tuning on one sample."""
    set_seed(seed)
    drawn = sample(len(data), rows)
    training, testing = data.iloc[drawn].sort_values("target", kind="stable"), data.iloc[-drawn]
    schemes = {"createFolds": createFolds(training["target"], k), "unshuffled": KFold(k)}
    errors = {}
    for scheme, score, way in itertools.product(schemes, SCORES, ("mean", "pooled")):
        metric, summary = SCORES[score]
        model = train(
            "target ~ .",
            training,
            "glmnet",
            metric=metric,
            tuneGrid=GRID,
            folds=schemes[scheme],
            trControl=trainControl(summaryFunction=summary, pooled=way == "pooled"),
        )
        errors[scheme, score, way] = RMSE(model.predict(testing), testing["target"])
    return pd.Series(errors)


def with_error(values):
    """Spell each column's mean over the seeds, and its standard error."""
    return values.apply(lambda column: f"{column.mean():.2f} ± {column.sem():.2f}")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=500, help="samples to draw")
    parser.add_argument("--rows", type=int, default=30, help="rows in each sample")
    parser.add_argument("--folds", type=int, default=10)
    options = parser.parse_args(arguments)

    data = load_diabetes(as_frame=True).frame
    with warnings.catch_warnings():
        # That R² is undefined on some tiny folds is the very trouble under study.
        warnings.filterwarnings("ignore", ".* is undefined on some resamples", CaretWarning)
        warnings.filterwarnings("ignore", "The predictions correlate negatively", CaretWarning)
        errors = pd.DataFrame(
            [
                errors_on_new_rows(data, options.rows, options.folds, seed + 1)
                for seed in range(options.seeds)
            ]
        )

    mean, pooled = (errors.xs(way, axis=1, level=2) for way in ("mean", "pooled"))
    columns = {"mean of folds": mean, "pooled": pooled, "pooled - mean": pooled - mean}
    print(f"Test RMSE ± standard error, over {options.seeds} samples of {options.rows} rows")
    print(pd.DataFrame({name: with_error(values) for name, values in columns.items()}).to_string())
    print("\nUnshuffled folds less createFolds")
    print(with_error(errors["unshuffled"] - errors["createFolds"]).unstack(sort=False).to_string())
    return errors


if __name__ == "__main__":
    main()
