"""Seeded random calls of glmnet and cv_glmnet."""

import numpy as np

from support.random_regressions import random_table

_MEASURES = {
    "gaussian": ["default", "mae", "deviance"],
    "binomial": ["default", "class", "auc", "mse", "mae"],
    "multinomial": ["default", "class", "mse", "mae"],
}


def random_call(seed, cross_validates):
    """Return x, y and the options."""
    random = np.random.RandomState(seed)

    def sometimes(share=0.2):
        return random.uniform() < share

    family = list(_MEASURES)[seed % 3]
    classes = {"gaussian": 0, "binomial": 2, "multinomial": random.randint(2, 5)}[family]
    rows = random.randint(70, 130)
    count = rows + 10 if classes < 3 and sometimes(0.1) else random.randint(2, 9)
    x = random_table(seed, rows, count, classes)
    y = x.pop("y")
    if sometimes(0.3):
        x["x0"] = (x["x0"] > x["x0"].median()).astype(float)
    options = {"family": family, "alpha": random.choice([0, 0.3, 0.8, 1, 1]).item()}
    if sometimes(0.3):
        options["weights"] = random.choice([0.0, 0.5, 1, 1, 1, 2.3, 4], rows)
    if sometimes(0.3):
        options["lambda_"] = 10 ** random.uniform(-2.5, 0.5, random.randint(2, 30))
    elif sometimes():
        options |= {"nlambda": random.randint(5, 40), "lambda_min_ratio": 0.02}
    if sometimes():
        options["penalty_factor"] = np.append(random.choice([0, 0.5, 3]), np.ones(count - 1))
    options |= {name: False for name in ("standardize", "intercept") if sometimes(0.15)}
    if sometimes(0.1):
        options["lower_limits"] = -0.2
    if cross_validates:
        options["type_measure"] = str(random.choice(_MEASURES[family]))
        folds = random.randint(3, 8)
        options |= {"foldid": np.arange(rows) % folds + 1} if sometimes() else {"nfolds": folds}
        options |= {"grouped": not sometimes(), "keep": sometimes()}
        if "lambda_" not in options and sometimes(0.15):
            options["alignment"] = "fraction"
    return x, y, options
