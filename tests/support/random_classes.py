"""Small tables for classifiers, with factors, ties, gaps, constant columns and absent classes."""

import numpy as np
import pandas as pd


def random_table(draws, classes):
    rows = draws.randint(30, 70)
    a = draws.randn(rows).round(draws.randint(3))
    codes = (a + draws.randn(rows)).argsort().argsort() * classes // rows
    levels = [f"k{code}" for code in range(classes)]
    if draws.rand() < 0.2:
        levels.insert(draws.randint(classes + 1), "absent")
    optional = {
        "b": draws.lognormal(2, 1, rows).round(2),
        "count": draws.poisson(1 + codes),
        "constant": np.full(rows, 2.5),
        "factor": pd.Categorical(draws.choice(["z", "m", "k"], rows), ["z", "unused", "m", "k"]),
        "text": draws.choice(["north", "South", "east"], rows),
        "flag": draws.rand(rows) < 0.3 + 0.1 * codes,
    }
    kept = {name: column for name, column in optional.items() if draws.rand() < 0.5}
    table = pd.DataFrame(
        {"a": a, **kept, "y": pd.Categorical([f"k{one}" for one in codes], levels)}
    )
    for name in ("a", "b", "factor"):
        if name in table and draws.rand() < 0.3:
            table[name] = table[name].mask(draws.rand(rows) < 0.08)
    return table.set_axis(draws.permutation(rows))
