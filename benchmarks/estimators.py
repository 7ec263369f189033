"""What the scikit-learn estimators cost, beside `train` itself and beside GridSearchCV."""

from functools import partial

import tables
from measure import Case
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pycaretfolds as pcf

NEIGHBOURS = [5, 7, 9]


def tuned(rows):
    table = tables.regression(rows, 10)
    x, y = tables.predictors(table), table["y"]
    given = {"trControl": pcf.trainControl("cv", 5), "tuneGrid": {"k": NEIGHBOURS}}
    model = pcf.CaretRegressor("knn", "scale", random_state=1, **given)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsRegressor()),
        {"kneighborsregressor__n_neighbors": NEIGHBOURS},
        scoring="neg_root_mean_squared_error",
        cv=model.fit(x, y).train_.control.index,
    )

    def searched():  # it breaks near ties in another way, so its answer is not compared
        search.fit(x, y).predict(x)

    return {
        "ours": lambda: model.fit(x, y).predict(x),
        "train": lambda: pcf.train(x, y, "knn", "scale", seed=1, **given).predict(x),
        "GridSearchCV": searched,
    }


def cases():
    for rows, size in ((500, "small"), (10_000, "large")):
        name = f"`CaretRegressor` knn, fit and predict, {rows:,} x 10, 5 cv"
        yield Case(name, size, partial(tuned, rows), {"GridSearchCV": 2})
