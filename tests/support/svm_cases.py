"""Seeded random problems for the support vector machines."""

import numpy as np
import pandas as pd

from support.tree_cases import in_classes


def random_table(random, classes):
    """Return training rows with an outcome `y`, and new rows. No `classes` means regression.

    Tables may have tied values, repeated rows, factors, a boolean and a constant column.
    """
    rows, width = random.randint(30, 130), random.randint(1, 7)
    x = random.randn(rows, width) * random.choice([0.5, 1, 3], width) + random.randn(width)
    x = x.round(random.choice([1, 2, 8]))
    table = pd.DataFrame(x, columns=[f"x{column}" for column in range(width)])
    signal = x @ random.randn(width) / 2 + np.sin(2 * x[:, 0])
    if random.rand() < 0.3:
        codes = np.arange(rows) % 3
        table["group"], signal = pd.Categorical.from_codes(codes, [*"bac"]), signal + codes
    if random.rand() < 0.2:
        table["flag"] = random.rand(rows) < 0.5
    if random.rand() < 0.15:
        table["one"] = 1.0
    if random.rand() < 0.3:
        table.iloc[10:20] = table.iloc[20:30].to_numpy()
    y = pd.Series(signal + random.randn(rows) * random.choice([0.1, 1])).round(
        random.choice([0, 4])
    )
    table["y"] = in_classes(y, classes) if classes else y
    return table[8:].reset_index(drop=True), table[:8]


def random_weights(random, table):
    """Return weights for every class of `y`."""
    return {name: float(random.choice([0.3, 1, 2.5])) for name in table["y"].cat.categories}
