"""Loading a saved forest, beside pickle, joblib and R's readRDS."""

import pickle
import tempfile
from functools import partial
from pathlib import Path

import joblib
from measure import Case, InR, r_function

import pycaretfolds as pcf
from r_compat import session

BOSTON = Path(__file__).parents[1] / "examples" / "data" / "BostonHousing.csv"
FOLDER = tempfile.TemporaryDirectory()
SAVE_IN_R = """function(data, ntree, path)
    saveRDS(randomForest::randomForest(medv ~ ., data, ntree = ntree), path)"""


def contenders(ntree):
    boston = pcf.read_csv(BOSTON)
    forest = pcf.randomForest("medv ~ .", boston, ntree=ntree, seed=1)
    ours, pickled, packed, rds = (Path(FOLDER.name, name) for name in ("a.pcf", "b", "c", "d.rds"))
    pcf.save_model(forest, ours)
    pickled.write_bytes(pickle.dumps(forest))
    joblib.dump(forest, packed, compress=3)
    session.call(r_function(SAVE_IN_R), boston, ntree, str(rds))
    return {
        "ours": lambda: pcf.load_model(ours).ntree,
        "pickle, not compressed": lambda: pickle.loads(pickled.read_bytes()).ntree,
        "joblib, compressed": lambda: joblib.load(packed).ntree,
        "readRDS": InR("readRDS(x)$ntree", str(rds)),
    }


def cases():
    for size, ntree in {"small": 500, "large": 5000}.items():
        name = f"load_model, {ntree:,} trees on Boston"
        yield Case(name, size, partial(contenders, ntree), {"readRDS": 1})
