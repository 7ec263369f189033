"""Seeded random calls of every splitter: R's rows, R's names and R's next random number."""

import hashlib
import random

import numpy as np
import pandas as pd
import pytest

import pycaretfolds
from pycaretfolds import Folds, InputError, Stream, TimeSlices, set_collation

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CALLS_PER_BATCH = 150
ALPHABETS = [
    ["a", "A", "b", "B", "ab", "aB", "Ab", "_x", "10", "2", "", "NA", "a b", "a-b", "Z"],
    ["é", "e", "E", "É", "ñ", "n", "o", "ö", "z", "ä", "aa", "ß", "ss", "ch", "h", "å"],
    ["ไทย", "กา", "เก", "ขา", "แก", "โก", "๑"],
    ["あ", "ア", "か", "ガ", "日本", "東京", "ー", "ｱ"],
    ["б", "Я", "α", "Ω", "’", "'", "😀", "(1,2]", "[0,1]"],
]
NUMBERS = [
    lambda rng: rng.random(),
    lambda rng: round(rng.uniform(-30, 30), 1),
    lambda rng: rng.randint(-3, 3),
    lambda rng: rng.randint(0, 1),
    lambda rng: rng.randint(0, 9) / 10 + rng.randint(0, 9) / 10,
    lambda rng: float(f"{rng.randint(-9, 9)}e{rng.randint(-300, 300)}"),
    lambda rng: float(f"{rng.randint(1, 99)}e{rng.randint(-7, 7)}"),
    lambda rng: 1 + rng.randint(0, 50) * 1e-9,
    lambda rng: 1.7e9 + rng.randint(0, 4) / 2**20,
    lambda rng: rng.choice([-np.inf, np.inf, 0.0, -0.0, 1.5, 2.5, 3.5, 4.5]),
]

# Each answer is one line of text, recorded as its digest to keep the recordings small.
RUN_ALL = """function(name, calls, collation) {
    icuSetCollate(locale = collation)
    on.exit(icuSetCollate(locale = "root"))
    spell <- function(x) {
        if (is.data.frame(x)) paste(x$row, x$Class, collapse = " ")
        else if (is.list(x)) paste(names(x), vapply(x, spell, ""), collapse = ";")
        else paste(as.integer(x), collapse = " ")
    }
    digest <- function(text) substr(digest::digest(enc2utf8(text), "md5", serialize = FALSE), 1, 10)
    vapply(calls, function(call) {
        set.seed(call$seed, sample.kind = call$kind)
        answer <- try(do.call(name, call$arguments), silent = TRUE)
        if (inherits(answer, "try-error")) return("error")
        digest(paste(spell(answer), sprintf("%.0f", runif(1) * 2^32)))
    }, "")
}"""


def spell(result):
    if isinstance(result, pd.DataFrame):
        pairs = zip(result["row"], result["Class"], strict=True)
        return " ".join(f"{row} {label}" for row, label in pairs)
    if isinstance(result, TimeSlices):
        return f"train {spell(result.train)};test {spell(result.test)}"
    if isinstance(result, Folds):
        return ";".join(f"{name} {spell(rows)}" for name, rows in result.items())
    numbers = result.to_r() if hasattr(result, "to_r") else result
    return " ".join(map(str, numbers.ravel("F")))


def labels(rng, n, factor=None):
    alphabet = rng.choice([*ALPHABETS, [label for part in ALPHABETS for label in part]])
    levels = rng.sample(alphabet, rng.randint(1, min(len(alphabet), 9)))
    values = rng.choices(levels, [rng.random() ** 2 + 0.02 for _ in levels], k=n)
    return (
        pd.Categorical(values, levels)
        if (rng.random() < 0.4 if factor is None else factor)
        else values
    )


def outcome(rng):
    n, kind = rng.choice([rng.randint(3, 12), rng.randint(13, 150)]), rng.random()
    if kind < 0.55:
        draw = rng.choice(NUMBERS)
        values = [draw(rng) for _ in range(n)]
        # A constant outcome is an error in caret, or worse, a count of bins.
        return values if len(set(values)) > 1 else outcome(rng)
    if kind < 0.6:
        return [rng.random() < 0.3 for _ in range(n)]
    if kind < 0.66:
        return pd.Categorical(
            rng.choices(rng.choice([[2, 10, 100000], [0.5, 1.0, 1e5, 12.0]]), k=n)
        )
    return labels(rng, n)


def coin(rng):
    return rng.random() < 0.5


def fold_arguments(rng):
    y = outcome(rng)
    k = rng.choice([2, 3, 5, 10, rng.randint(2, 20), len(y), len(y) + 2])
    return {"y": y, "k": k, "list": rng.random() < 0.8, "returnTrain": coin(rng)}


def partition_arguments(rng):
    y = outcome(rng)
    if isinstance(y[0], str) and rng.random() < 0.2:
        y[rng.randrange(1, len(y))] = None
    p = rng.choice([0.5, 0.7, 0.75, 0.8, 0.55, 0.07, 1 - 0.7, 1, rng.random()])
    groups = {"groups": rng.choice([0, 2, 3, 3.5, 7, 12])} if rng.random() < 0.4 else {}
    return {"y": y, "times": rng.choice([1, 1, 2, 11]), "p": p, "list": coin(rng), **groups}


def slice_arguments(rng):
    n = rng.randint(6, 120)
    window, horizon = rng.randint(1, n - 2), rng.randint(1, 4)
    return {
        "y": list(range(n)),
        "initialWindow": window,
        "horizon": horizon,
        "fixedWindow": coin(rng),
        "skip": rng.choice([0, 0, 1, 5]),
    }


def group_arguments(rng):
    group = outcome(rng)
    return {"group": group} | (
        {"k": rng.randint(2, min(len(set(group)), 11) + 1)} if coin(rng) else {}
    )


def balance_arguments(rng):
    y = labels(rng, rng.randint(3, 60), factor=True).remove_unused_categories()
    return {"x": pd.DataFrame({"row": range(len(y)), "other": 0.5}), "y": y}


ARGUMENTS = {
    "createFolds": fold_arguments,
    "createMultiFolds": lambda rng: {
        "y": outcome(rng),
        "k": rng.choice([2, 3, 10]),
        "times": rng.choice([1, 2, 10]),
    },
    "createDataPartition": partition_arguments,
    "createResample": lambda rng: {
        "y": outcome(rng),
        "times": rng.choice([1, 2, 12]),
        "list": coin(rng),
    },
    "createTimeSlices": slice_arguments,
    "groupKFold": group_arguments,
    "upSample": balance_arguments,
    "downSample": balance_arguments,
}
SORTS_LABELS = ("createFolds", "createMultiFolds", "createDataPartition")
BATCHES = [
    *(("createFolds", batch, "ICU") for batch in range(15)),
    *((name, batch, "ICU") for name in list(ARGUMENTS)[1:] for batch in range(3)),
    *(
        (name, 0, order)
        for name in ("createFolds", "createDataPartition")
        for order in ("C", "sv_SE", "cs_CZ")
    ),
]


def our_answer(name, call):
    stream = Stream(call["seed"], call["kind"])
    seed = {} if name == "createTimeSlices" else {"seed": stream}
    try:
        result = getattr(pycaretfolds, name)(**call["arguments"], **seed)
    except InputError as error:
        return "no training rows" if "none to train on" in str(error) else "error"
    text = f"{spell(result)} {stream.uniforms(1)[0] * 2**32:.0f}"
    return hashlib.md5(text.encode()).hexdigest()[:10]


@pytest.mark.parametrize(("name", "batch", "collation"), BATCHES)
def test_random_calls_equal_r(r, name, batch, collation):
    if name in SORTS_LABELS and collation != "C":
        pytest.importorskip("icu")
    rng = random.Random(f"{name} {batch} {collation}")
    calls = [
        {
            "seed": rng.randint(-(2**31) + 1, 2**31 - 1),
            "kind": rng.choice(["Rejection", "Rejection", "Rounding"]),
            "arguments": ARGUMENTS[name](rng),
        }
        for _ in range(CALLS_PER_BATCH)
    ]
    theirs = r(RUN_ALL, name, calls, {"ICU": "root", "C": "ASCII"}.get(collation, collation))
    with set_collation(collation):
        ours = [our_answer(name, call) for call in calls]

    # Where all rows fall in one fold, caret returns an empty training set and we refuse.
    compared = [i for i, answer in enumerate(ours) if answer != "no training rows"]
    assert [(calls[i], ours[i], theirs[i]) for i in compared if ours[i] != theirs[i]] == []
    least = 140 if name == "createFolds" else 100
    assert sum(ours[i] != "error" for i in compared) >= least
