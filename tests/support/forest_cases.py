"""Seeded random data and settings for `randomForest`."""

import numpy as np
import pandas as pd


def random_forest_call(seed):
    """Return x, y and options. The seed picks the outcome: a number, or two to five classes."""
    random = np.random.RandomState(seed)
    rows = random.choice([12, 30, 75, 200], p=[0.15, 0.35, 0.35, 0.15])
    signal = random.randn(rows)
    # So many columns with a small mtry are sorted on demand.
    width = random.choice([1, 2, 4, 7, 20])
    x = pd.DataFrame({f"x{i}": _column(random, signal) for i in range(width)})
    x["x0"] = x["x0"] if x["x0"].nunique() > 1 else signal
    y = signal + random.randn(rows) / 2
    options = {"ntree": random.randint(1, 9), "importance": random.rand() < 0.4}
    occasional = {
        "mtry": random.randint(1, min(width, 3 if random.rand() < 0.5 else 20) + 1),
        "nodesize": random.randint(1, 9),
        "maxnodes": random.randint(2, 9),
        "replace": False,
        "sampsize": random.randint(rows // 2, rows),
    }
    if seed % 3 == 0:
        shapes = [y, y.round(), y.round(1) + 1000, y.clip(0.5).round(1), np.exp(4 * y)]
        y = pd.Series(shapes[random.randint(len(shapes))])
        occasional["nPerm"] = 3
    else:
        count = 2 if seed % 3 == 1 else random.randint(3, 6)
        bounds = np.sort(random.choice(np.arange(2, rows - 1, 2), count - 1, replace=False))
        codes = np.searchsorted(bounds, y.argsort().argsort(), side="right")
        y = pd.Series(pd.Categorical.from_codes(codes, [*"pqrst"[:count]]))
        occasional["classwt"] = (0.1 + random.rand(count)).round(1).tolist()
        occasional["cutoff"] = (random.randint(1, 4, count) / 16).tolist()
    options |= {name: value for name, value in occasional.items() if random.rand() < 0.3}
    if seed % 3 and random.rand() < 0.3:
        strata = y if random.rand() < 0.5 else pd.Series(np.arange(rows) % 3)
        sizes = strata.value_counts().sort_index()
        options["sampsize"] = [random.randint(size // 2, size) + 1 for size in sizes]
        options |= {} if strata is y else {"strata": strata}
    return x, y, options


def _column(random, signal):
    values = signal * random.choice([-1, 0, 1]) + random.randn(len(signal))
    kind = random.choice(["fine", "tied", "coarse", "flag", "factor", "factor", "ordered", "same"])
    if kind in ("factor", "ordered"):
        count = random.choice([1, 2, 3, 6, 10, 11, 25, 53])
        codes = np.clip((values * count / 5 + count / 2).astype(int), 0, count - 1)
        levels = [f"level{code}" for code in range(count)]
        return pd.Categorical.from_codes(codes, levels, ordered=kind == "ordered")
    return {
        "fine": values,
        "tied": values.round(1),
        "coarse": values.round(),
        "flag": values > 0.5,
        "same": np.ones(len(values)),
    }[kind]
