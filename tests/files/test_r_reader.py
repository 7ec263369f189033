"""The reader of R's serialisation, against what R writes and against damage."""

import gzip
import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

from pycaretfolds import InputError
from pycaretfolds.files import r_reader
from pycaretfolds.files.r_reader import read_r_objects
from support.live import run_r

HERE = Path(__file__).parent
HEADER = b"X\n" + struct.pack(">3i", 2, 0x40500, 0x20300)


def value_in(data):
    return read_r_objects(gzip.decompress(data) if data.startswith(b"\x1f") else data)[""]


def words(*integers):
    return struct.pack(f">{len(integers)}i", *integers)


def spelt(value):
    """Spell a vector's elements as random_objects.R does."""
    if value.type in ("logical", "integer", "raw"):
        return [None if item is None else str(int(item)) for item in value.content.tolist()]
    if value.type in ("double", "complex"):
        texts = (f"{item:.17g}" for item in value.content.view(float).tolist())
        return [text.replace("nan", "NaN").replace("inf", "Inf") for text in texts]
    return [value.content] if value.type == "symbol" else value.content.tolist()


def assert_is(value, account):
    attributes = account["attributes"] or {}
    assert value.type == account["type"]
    assert set(value.attributes) - {"srcref"} == set(attributes)
    for name, part in attributes.items():
        assert_is(value.attributes[name], part)
    if account["content"] is None:
        assert (value.content is None) != (value.type in ("closure", "bytecode"))
    elif isinstance(value.content, list):
        for item, part in zip(value.content, account["content"], strict=True):
            assert_is(item, part)
    else:
        assert spelt(value) == list(account["content"])


def random_objects(ask, seed, count):
    found = ask((HERE / "random_objects.R").read_text(), seed, count)
    return [(zlib.decompress(bytes.fromhex(one["saved"][0])), one["account"]) for one in found]


def test_random_objects_are_what_r_says_they_are(r):
    for data, account in random_objects(r, 1, 60):
        assert_is(value_in(data), account)


@pytest.mark.live
def test_many_more_random_objects():
    for data, account in random_objects(run_r, 2, 500):
        assert_is(value_in(data), account)


@pytest.mark.parametrize("scipen", [0, 999, 3, -2])
def test_numbers_are_spelt_as_they_were_when_saved(r, saved_by_r, scipen):
    made = f"""old <- options(scipen = {scipen})
        x <- as.character(c(0, 1, 3 * 1.1, 1e5, 1e9, 1e-4, 1 / 3, 123456.7, 1e15, 1e-20, NA, NaN))
        options(old);"""

    assert value_in(saved_by_r(made + "saveRDS(x, path)")).content.tolist() == list(
        r(f"function() {{{made} x}}")
    )


def test_a_fitted_glm_keeps_its_numbers_and_its_call(r, saved_by_r):
    made = "fit <- eval(quote(glm(am ~ log(wt), family = binomial, mtcars)), globalenv());"
    fit = value_in(saved_by_r(made + "saveRDS(fit, path)")).items()
    function, formula, family, _ = fit["call"].content

    assert fit["coefficients"].content.tolist() == r(f"function() {{{made} coef(fit)}}").tolist()
    assert fit["family"].items()["link"].content.tolist() == ["logit"]
    assert fit["family"].items()["linkinv"].type == "closure"
    assert (function.content, family.content) == ("glm", "binomial")
    assert fit["call"].attribute("names") == ["", "formula", "family", "data"]
    assert [part.content for part in formula.content[2].content] == ["log", "wt"]
    assert fit["terms"].attribute("term.labels") == ["log(wt)"]


@pytest.mark.live
@pytest.mark.parametrize("method", ["lm", "glm", "rpart", "rf", "glmnet", "svmLinear"])
def test_models_that_caret_trained(method):
    code = """function(method) {
        fit <- train(mpg ~ ., mtcars, method = method, trControl = trainControl("cv", 2))
        list(serialize(fit, NULL), fit$results$RMSE, names(fit), class(fit$finalModel))
    }"""
    data, scores, names, classes = run_r(code, method)
    fit = value_in(data)

    assert fit.attribute("names") == list(names)
    np.testing.assert_array_equal(fit.items()["results"].items()["RMSE"].content, scores)
    assert fit.items()["finalModel"].attribute("class") == list(classes)


@pytest.mark.live
def test_a_formula_of_thousands_of_terms():
    code = "function() serialize(reformulate(paste0('x', 1:3000), 'y', env = globalenv()), NULL)"
    terms, count = value_in(run_r(code)).content[2], 1
    while terms.type == "language":
        terms, count = terms.content[1], count + 1

    assert (terms.content, count) == ("x1", 3000)


def sequence_of(count):
    def symbol(name):
        return words(2, 1, 9, len(name)) + name

    about = symbol(b"compact_realseq") + symbol(b"base") + words(2, 13, 1, 14, 254)
    return words(238) + about + words(14, 3) + struct.pack(">3d", count, 1, 1) + words(254)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (words(19, 1) * r_reader.DEEPEST + words(254), "nested beyond the limit"),
        (words(14, 2**31 - 1), "cut short"),
        (words(16, -1, 2**10, 0), "cut short"),
        (words(16, 1, 9, 2**31 - 1), "cut short"),
        (words(13, -5), "negative length"),
        (words(19, 2**31 - 1), "limit of 20,000,000 objects"),
        (sequence_of(1e12), "unpacks to more than the limit"),
        (words(255 + (7 << 8)), "does not hold"),
        (words(99), "type 99"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_limits_and_impossible_claims_are_refused(body, message):
    with pytest.raises(InputError, match=message):
        read_r_objects(HEADER + body)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_damage_gives_an_answer_or_an_input_error_under_a_memory_cap(saved_by_r, tmp_path):
    table = """data.frame(rank = 9:1, s = as.character(1:9 / 2), f = gl(3, 3), day = .Date(1:9),
        m = I(diag(9)[, 1:2]), t = .POSIXct(1:9, "UTC"), u = .difftime(1:9, "days"))"""
    samples = {
        "table.rds": f"saveRDS({table}, path, compress = FALSE)",
        "ascii.rds": f"saveRDS({table}, path, ascii = TRUE, compress = FALSE)",
        "packed.rds": f"saveRDS({table}, path)",
        "folds.rds": "saveRDS(list(a = 5:1, b = c(7, 6)), path, compress = FALSE)",
        "model.rda": """d <- head(cars); f <- stats::median
            m <- eval(quote(lm(dist ~ speed, head(cars))), globalenv())
            save(f, m, d, file = path, compress = FALSE)""",
    }
    for name, code in samples.items():
        (tmp_path / name).write_bytes(saved_by_r(code))
    command = [sys.executable, HERE / "damage.py", tmp_path, "300"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    assert finished.returncode == 0, finished.stderr
    counts = json.loads(finished.stdout)
    assert counts["read"] > 100
    assert counts["refused"] > 500
