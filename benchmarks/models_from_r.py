"""readRDS and predict on a model that R saved, beside R's own."""

import tempfile
from functools import partial
from pathlib import Path

import tables
from measure import Case, InR, r_function

import pycaretfolds as pcf
from r_compat import session

SAVE = """function(x, method, path) {
  set.seed(1)
  saveRDS(caret::train(y ~ ., x, method = method, trControl = caret::trainControl("none")), path)
}"""


def contenders(method, make):
    table, folder = make(), tempfile.TemporaryDirectory()
    session.call(r_function(SAVE), table, method, str(Path(folder.name, "model.rds")))

    def ours():  # it holds the folder, which goes when the case does
        return pcf.readRDS(Path(folder.name, "model.rds")).predict(table)

    in_r = InR("unname(predict(readRDS(y), x))", table, str(Path(folder.name, "model.rds")))
    return {"ours": ours, "R": in_r}


def cases():
    large = partial(tables.regression, 100_000, 10)
    yield Case("readRDS and predict, rf, Boston", "small", partial(contenders, "rf", tables.boston))
    yield Case("readRDS and predict, lm, 100,000 x 10", "large", partial(contenders, "lm", large))
