"""A damaged, edited, oversized or newer model file gets a clear error, never a crash."""

import json
import pickle
import random
import zipfile

import numpy as np
import pytest

import pycaretfolds as pcf
from pycaretfolds.saved import archive
from support.saved_cases import NEW, SAMPLES, cells


@pytest.fixture
def load(tmp_path):
    def from_bytes(data):
        (tmp_path / "model.pcf").write_bytes(data)
        return pcf.load_model(tmp_path / "model.pcf")

    return from_bytes


def sample(name):
    return (SAMPLES / "format-1" / f"{name}.pcf").read_bytes()


def first(stored, kind):
    """Find the fields of the first record of a kind."""
    if isinstance(stored, dict) and list(stored) == [kind]:
        return stored[kind]
    parts = stored.values() if isinstance(stored, dict) else stored
    found = (first(part, kind) for part in parts if isinstance(part, dict | list))
    return next((one for one in found if one is not None), None)


def edited(name, kind, field, change):
    """Change one array, and give the file a checksum that fits."""
    stored, arrays = archive.unpacked(sample(name))
    entry = first(stored, kind)[field]["array"]
    old = np.frombuffer(arrays, entry["dtype"], np.prod(entry["shape"]), entry["start"])
    new = np.asarray(change(old.reshape(entry["shape"]))).astype(entry["dtype"])
    entry.update(start=len(arrays), shape=list(new.shape), order="C")
    return archive.packed(stored, arrays + new.tobytes())


def test_every_cut_and_flipped_byte_is_noticed_or_harmless(load):
    data, draws = sample("rpart"), random.Random(1)
    expected = cells(load(data))
    for at in draws.sample(range(len(data)), 150):
        with pytest.raises(pcf.InputError, match=r"damaged|not a file from|empty"):
            load(data[:at])
        try:
            model = load(data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :])
        except pcf.InputError:
            continue
        assert cells(model) == expected


@pytest.mark.parametrize(
    ("name", "kind", "field", "change"),
    [
        ("rpart", "nodes", "child", lambda x: np.where(x, 1, 0)),
        ("rpart", "nodes", "column", lambda x: x - 9),
        ("rpart", "rpart nodes", "parent", lambda x: x + 1),
        ("gbm", "nodes", "missing", lambda x: x + 10**6),
        ("gbm", "gbm trees", "roots", lambda x: x + 10**6),
        ("train-xgbTree", "nodes", "threshold", lambda x: x[:1]),
        ("randomForest", "rf trees", "child", lambda x: x * 50),
        ("randomForest", "rf trees", "value", lambda x: x + 3),
        ("randomForest", "rf trees", "roots", lambda x: x[::-1]),
        ("ranger", "ranger trees", "column", lambda x: x + 4),
        ("train-ranger", "ranger trees", "shares", lambda x: x[:2]),
        ("ksvm", "svm machines", "vectors", lambda x: np.tile(x, 9)),
        ("svm", "svm machine", "rows", lambda x: x + 999),
        ("knn3", "knn fit", "y", lambda x: x + 7),
        ("naiveBayes", "bayes tables", "starts", lambda x: x + 9),
        ("train-nb", "bayes tables", "heights", lambda x: x[..., :9]),
        ("nnet", "network", "weights", lambda x: x[:3]),
    ],
)
def test_arrays_that_would_mislead_a_kernel(load, name, kind, field, change):
    assert load(edited(name, kind, field, lambda x: x))
    with pytest.raises(pcf.InputError, match="damaged"):
        load(edited(name, kind, field, change))


@pytest.mark.parametrize("name", ["gbm", "train-gbm"])
def test_a_number_never_indexes_a_table_of_levels(load, name):
    model = load(edited(name, "nodes", "threshold", lambda x: x * np.nan))

    with pytest.raises(pcf.InputError, match="does not fit the columns"):
        model.predict(NEW.dropna())


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"os.system": ["true"]}, "unknown"),
        ({"function": "os.system"}, "unknown"),
        ({"array": {"dtype": "object", "shape": [1], "order": "C", "start": 0}}, "impossible"),
        ({"array": {"dtype": "int8", "shape": [10**12], "order": "C", "start": 0}}, "impossible"),
        ({"train": {"__class__": 1}}, "damaged"),
        (nested(100), "nested"),
        ([1], "holds no model"),
    ],
)
def test_only_declared_kinds_are_built(load, stored, cause):
    with pytest.raises(pcf.InputError, match=cause):
        load(archive.packed(stored, b"12345678"))


def test_an_edit_by_hand_fails_the_checksum(tmp_path):
    with (
        zipfile.ZipFile(SAMPLES / "format-1" / "lm.pcf") as old,
        zipfile.ZipFile(tmp_path / "new.pcf", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"log(y)", b"exp(y)"))
    with pytest.raises(pcf.InputError, match="checksum"):
        pcf.load_model(tmp_path / "new.pcf")


def test_newer_oversized_and_foreign_files(load, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(archive, "VERSION", archive.VERSION + 1)
        newer = archive.packed([], b"")
    with pytest.raises(pcf.InputError, match="Upgrade pycaretfolds"):
        load(newer)
    with pytest.raises(pcf.InputError, match="a pickle is never opened"):
        load(pickle.dumps([1]))
    monkeypatch.setitem(archive._LIMITS, "arrays.bin", 99)
    with pytest.raises(pcf.InputError, match="the limit is 99"):
        load(sample("knn3"))
