"""Every public function has a twin or a reason to lack one, and twins borrow none of our logic."""

import ast
import inspect
import re
from pathlib import Path

import pytest

import pycaretfolds
import r_compat
from pycaretfolds import InputError
from r_compat.checking.mirrored import MIRRORED, NOT_MIRRORED

PACKAGE = Path(r_compat.__file__).parent
# A twin names our function only to take its signature.
SIGNATURE = re.compile(r"^@signed_like\(.*\)$", re.MULTILINE)
SHARED = {
    # Errors, and the wording and argument checks behind them.
    *(
        "InputError",
        "warn",
        "quote_list",
        "suggestion",
        "argument_error",
        "reject_unknown",
        "public",
    ),
    *("number", "one_of", "LARGEST_INTEGER", "as_path", "FilePath", "FloatArray", "IntArray"),
    *("reject_other_order", "mark_unlabelled"),
    # Settings.
    *("Seed", "Stream", "SAMPLE_KINDS", "TrainControl", "trainControl", "get_collation"),
    *("as_family", "as_shared", "na_action_of", "r_name"),
    *("RfeControl", "rfeControl"),
    # `doctor` reads the R packages that models declare.
    *("METHODS", "model_class"),
    # Result containers.
    *("Printable", "Provenance", "Rows", "as_rows", "Folds", "Side", "TimeSlices"),
    *(
        "RowSets",
        "PackedRowSets",
        "Complements",
        "offsets_of",
        "KFoldLM",
        "Train",
        "Heading",
        "VarImp",
    ),
    *("RFE", "LinearCombos", "BoxCoxTransformation"),
    *("ConfusionMatrix", "ResampledConfusionMatrix", "Resamples", "ResamplesSummary"),
    *("InitialSplit", "CvGlm", "Roc", "RocRows", "Auc", "CiAuc", "RocTest"),
    *("Differences", "__version__", "FoldModels", "LogLik", "Prediction"),
}


def test_every_public_function_is_mirrored_or_excused():
    functions = {n for n in pycaretfolds.__all__ if inspect.isfunction(getattr(pycaretfolds, n))}
    assert functions == {*MIRRORED, *NOT_MIRRORED}
    assert not set(MIRRORED) & set(NOT_MIRRORED)


@pytest.mark.parametrize("name", MIRRORED)
def test_a_twin_has_our_signature(name):
    ours, theirs = (
        [
            (p.name, p.kind, p.default)
            for p in inspect.signature(getattr(m, name)).parameters.values()
        ]
        for m in (pycaretfolds, r_compat)
    )
    assert theirs == ours


def test_twins_import_only_containers_settings_and_errors():
    sources = [
        path.read_text("utf-8") for path in (*PACKAGE.glob("*.py"), *PACKAGE.glob("twins/*.py"))
    ]
    nodes = [node for text in sources for node in ast.walk(ast.parse(SIGNATURE.sub("", text)))]
    imported = {
        alias.name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if (getattr(node, "module", None) or alias.name).startswith("pycaretfolds")
    }
    assert "Folds" in imported
    assert imported - SHARED == {"pycaretfolds"}
    assert not [node for node in nodes if getattr(node, "id", None) == "pycaretfolds"]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda: r_compat.createFolds, "it is r_compat's createFolds"),
        (lambda: pycaretfolds.trainControl, "nothing to verify in R"),
        (lambda: pycaretfolds.createFolds(range(9), 3), "a Folds. For two results in hand"),
    ],
)
def test_verify_takes_only_our_mirrored_functions(function, message):
    with pytest.raises(InputError, match=message):
        r_compat.verify(function())


def test_importing_starts_no_r(run_python):
    script = "import sys; from r_compat import *; print([m for m in sys.modules if 'rpy2' in m])"
    assert run_python(script).stdout == "[]\n"
