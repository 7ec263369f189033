"""Seeded tables of correlated predictors, and calls of `train` on them."""

import numpy as np
import pandas as pd


def random_table(seed, rows, columns, classes=0):
    """Return the predictors x0, x1 and so on, of unlike sizes, and an outcome y."""
    random = np.random.RandomState(seed)
    x = random.normal(size=(rows, columns)) + random.uniform(0, 2) * random.normal(size=(rows, 1))
    signal = x @ (random.normal(size=columns) * (random.uniform(size=columns) < 0.6))
    y = signal + random.normal(size=rows) * max(signal.std(), 1) * random.uniform(0.6, 1.5)
    table = pd.DataFrame((x + 2) * 10.0 ** random.randint(-1, 2, columns)).add_prefix("x").round(5)
    if not classes:
        return table.assign(y=y.round(5))
    cuts = np.quantile(y, np.linspace(0.1, 0.95, classes + 1)[1:-1])
    return table.assign(y=pd.Categorical.from_codes(np.searchsorted(cuts, y), [*"dbca"[:classes]]))


def random_calls(count, classes=0, weighted=False):
    """Yield arguments for `train_both`."""
    for seed in range(count):
        random = np.random.RandomState(seed)
        rows = random.randint(50, 90)
        table = random_table(seed, rows + 5, random.randint(4, 9), classes)
        control = {"method": ["cv", "boot", "LGOCV"][seed % 3], "number": 3}
        control |= {"savePredictions": "all", "search": ["grid", "random"][seed % 2]}
        call = {"formula": "y ~ .", "data": table[:rows], "newdata": table[rows:]}
        if weighted and seed % 4 < 2:
            call["weights"] = random.randint(1, 4, rows).astype(float)
        yield call | {"control": control, "seed": seed}
