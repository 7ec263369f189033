"""Text order where PyICU is absent: ICU's for Latin script, and otherwise an error."""

import itertools
import random
import string
import sys

import pytest

from pycaretfolds import CaretWarning, createFolds, diagnose, model_matrix, set_collation
from pycaretfolds.core.errors import MissingExtraError
from pycaretfolds.rbase import collation, unicode_tables
from pycaretfolds.rbase.collation import text_order

COVERED = [text for text in unicode_tables._tables()["weights"] if len(text) == 1 and text != "\0"]
# Letters that differ only by accent or case, ligatures, and what ICU ignores or reads in pairs.
TRICKY = "aAáÁàäÄåæÆeEéÉèêẹệlLłŀ·oOøœsSßẞšiIıİĳﬁ01²½ _-.,'’(\t\x01\xad\u0301\u0308\u0323€%<≤"


@pytest.fixture
def without_icu(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu", None)
    collation._icu_key.cache_clear()
    yield
    collation._icu_key.cache_clear()


def random_labels(seed, count):
    """Draw each few labels from a small alphabet, so that later letters and levels decide."""
    rng, labels = random.Random(seed), []
    while len(labels) < count:
        alphabet = rng.sample(rng.choice([TRICKY, TRICKY, string.printable, COVERED]), 4)
        labels += ["".join(rng.choices(alphabet, k=rng.randint(0, 5))) for _ in range(10)]
    return labels


def test_latin_labels_are_in_rs_order_without_icu(r, without_icu):
    labels = [*COVERED, *random_labels(1, 5000)]
    assert text_order(labels) == (r("function(x) order(x)", labels) - 1).tolist()


def test_latin_labels_order_and_tie_as_in_icu():
    icu = pytest.importorskip("icu")
    theirs = icu.Collator.createInstance(icu.Locale("root")).getSortKey
    ours = unicode_tables.LatinOrder().key
    pairs = map("".join, itertools.product("lLaŀ", COVERED))
    labels = sorted({*COVERED, *pairs, *random_labels(2, 50_000)}, key=theirs)

    def rises(key):
        return [(low < high, low == high) for low, high in itertools.pairwise(map(key, labels))]

    assert rises(ours) == rises(theirs)


def test_vowel_signs_are_alphabetic_as_in_icu():
    icu = pytest.importorskip("icu")
    in_names = [sign for sign in map(chr, range(0x20000)) if f"a{sign}".isidentifier()]
    known = [sign for sign in in_names if icu.Char.isdefined(sign)]
    assert list(filter(unicode_tables.is_alphabetic, known)) == list(
        filter(icu.Char.isUAlphabetic, known)
    )


def test_folds_are_carets_without_icu(r, without_icu):
    labels = ["Zürich", "zug", "Århus", "aarau", "Łódź", "_other", "Đà Nẵng", "10", "9"] * 4
    theirs = r("function(y) { set.seed(1); caret::createFolds(y, 3, list = FALSE) }", labels)
    assert createFolds(labels, 3, list=False, seed=1).tolist() == theirs.tolist()


@pytest.mark.parametrize("label", ["Москва", "東京", "α", "ok 👍"])
def test_other_scripts_name_what_to_install(without_icu, label):
    with pytest.raises(MissingExtraError, match=f"{label}.*pip install PyICU"):
        createFolds([label, "b"] * 4, 2)
    with set_collation("C"):
        assert text_order([label, "b"]) == [1, 0]


def test_a_locale_names_what_to_install(without_icu):
    with pytest.raises(MissingExtraError, match="'sv_SE'.*pip install PyICU"):
        set_collation("sv_SE")


def test_names_in_any_script_need_no_icu(r, without_icu):
    data = {"किताब": [1.0, 2], "น้ำ": [3.0, 5]}
    code = "function(d) colnames(model.matrix(~ ., data.frame(d, check.names = FALSE)))"
    assert model_matrix("~ .", data).columns.tolist() == list(r(code, data))


def test_diagnose_tries_the_orders_that_it_has(without_icu):
    assert "set_collation('C')" in diagnose(list("aaaaBB"), [1, 2, 3, 3, 1, 2], seed=1).code
    with pytest.warns(CaretWarning, match="not tried.*PyICU"):
        assert not diagnose(list("ab" * 10), [1, 1, 2, 2] * 5, seed=1)
