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


def _random_inputs(random, classes):
    """Return the data as a formula and a table, or as x and y; the training table; and new rows."""
    table, new = random_table(random, classes)
    if random.rand() < 0.2:
        table.loc[3, "x0"] = np.nan
    if random.rand() < 0.7:
        interacts = "group" in table and random.rand() < 0.4
        return ("y ~ . + x0:group" if interacts else "y ~ .", table), table, new
    x = table.drop(columns="y").select_dtypes("number")
    return (x, table["y"]), table, new[x.columns]


def random_ksvm_call(seed):
    """Return the positional and the named arguments of a `ksvm` call, with `newdata`."""
    random, classes = np.random.RandomState(seed), [0, 2, 3, 4, 2][seed % 5]
    inputs, table, new = _random_inputs(random, classes)
    kernel, kpar = [
        ("rbfdot", "automatic"),
        ("rbf", {"sigma": 10 ** random.uniform(-2, 0.5)}),
        ("vanilladot", "automatic"),
        (
            "polydot",
            {"degree": random.randint(1, 5), "scale": 0.03, "offset": random.randint(1, 3)},
        ),
        ("tanhdot", {"scale": 0.05, "offset": -0.5}),
        ("laplacedot", "automatic"),
    ][seed % 6]
    options = {
        "kernel": kernel,
        "kpar": kpar,
        "C": 2 ** random.uniform(-3, 5),
        "epsilon": random.choice([0.1, 0.3]),
        "scaled": random.rand() < 0.85,
        "cross": random.choice([0, 0, 3, 7]),
        "shrinking": random.rand() < 0.8,
        "prob_model": classes in (2, 3) and random.rand() < 0.5,
    }
    if classes and not (options["prob_model"] and classes > 2) and random.rand() < 0.4:
        options["class_weights"] = random_weights(random, table)
    return inputs, options | {"newdata": new}


def random_svm_call(seed, with_nu=False):
    """Return the positional and the named arguments of an `svm` call, with `newdata`."""
    random, classes = np.random.RandomState(seed), [0, 2, 3, 4, 2][seed % 5]
    inputs, table, new = _random_inputs(random, classes)
    options = {
        "kernel": ["radial", "linear", "polynomial", "radial", "sigmoid", "linear"][seed % 6],
        "degree": random.randint(1, 4),
        "gamma": None if seed % 6 == 0 else 10 ** random.uniform(-2, -1),
        "coef0": random.choice([0, 0.5]),
        "cost": 2 ** random.uniform(-3, 5),
        "scale": random.rand() < 0.85,
        "cross": random.choice([0, 0, 3, 7]),
        "shrinking": random.rand() < 0.8,
        "probability": random.rand() < 0.5,
    }
    if classes and random.rand() < 0.4:
        options["class_weights"] = [{"q": 2.5}, random_weights(random, table), "inverse"][seed % 3]
    if with_nu:
        options |= {
            "type": "nu-classification" if classes else "nu-regression",
            "nu": (0.3, 0.375, 0.55)[seed % 3],
        }
        if seed % 5 == 4:
            options |= {"type": "one", "nu": 0.3, "probability": False, "class_weights": None}
    return inputs, options | {"newdata": new}
