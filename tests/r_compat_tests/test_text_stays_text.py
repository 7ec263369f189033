"""Formulas, column names and labels never become code, in R or in the page."""

import html.parser

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as ours
import r_compat
from pycaretfolds import InputError, trainControl
from pycaretfolds.formula.interpreter import FUNCTIONS
from r_compat import RError, compare, session, verify

AWKWARD = ["it's", 'say "hi"', "back`tick", "two\nlines", "<script>alert(1)</script>", "日本語 ไทย"]
#: Running this in R leaves a mark that the test can see.
MARK = "Sys.setenv(R_COMPAT_MARK='ran')"


def awkward_table(names=AWKWARD):
    random = np.random.RandomState(1)
    table = pd.DataFrame(random.normal(size=(60, len(names))), columns=names)
    return table.assign(label=pd.Categorical(np.resize(names, 60)), y=random.normal(size=60))


@pytest.fixture
def unmarked():
    session.call("Sys.unsetenv", "R_COMPAT_MARK")
    yield
    assert session.call("Sys.getenv", "R_COMPAT_MARK").tolist() == [""]


@pytest.mark.live
def test_r_allows_the_functions_that_we_do(in_r):
    allowed = session.call("get", "FORMULA_FUNCTIONS")
    packages = {name: package for package, names in allowed.items() for name in names}
    assert packages == {name: function.package for name, function in FUNCTIONS.items()}


@pytest.mark.live
@pytest.mark.usefixtures("unmarked")
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ system('x')",
        f"y ~ I({MARK})",
        f"{MARK} ~ x",
        f"y ~ base::{MARK}",
        "y ~ 'Sys.setenv'(R_COMPAT_MARK = 'ran')",
        "y ~ (Sys.setenv)(R_COMPAT_MARK = 'ran')",
        f"y ~ (function() {MARK})()",
        f"y ~ log(x, base = {{{MARK}}})",
        f"y ~ x; {MARK}",
        f"y ~ x[{MARK}]",
        f"y ~ x) + ({MARK}",
        f"y ~ x)({MARK}",
        "y ~ stats::log(x)",
        MARK,
        "y ~ " + "x + " * 7000 + "x",
    ],
    ids=lambda formula: formula[:40],
)
def test_a_formula_runs_nothing_else(formula):
    data = {"y": range(9), "x": range(9)}
    for run in (
        lambda: r_compat.kfoldLM(data, 2, formula),
        lambda: r_compat.train(formula, data, "lm"),
        lambda: r_compat.model_matrix(formula, data),
        lambda: r_compat.dummyVars(formula, data),
    ):
        with pytest.raises(InputError, match="`formula`"):
            run()


@pytest.mark.live
def test_a_formula_sees_nothing_but_its_data():
    with pytest.raises(RError, match="letters"):
        r_compat.model_matrix("~ letters", {"x": range(26)})


@pytest.mark.live
@pytest.mark.usefixtures("unmarked")
@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize(
    "names", [AWKWARD, [MARK, f"a` + {MARK} + `b", f'"); {MARK}; ("']], ids=len
)
def test_names_and_labels_stay_text_in_r(names):
    table, control = awkward_table(names), trainControl("cv", 2)
    for function, *args, kwargs in [
        (ours.kfoldLM, table, 3, {"strata": "label"}),
        (ours.train, "y ~ .", table, "lm", {"trControl": control}),
        (ours.train, table[names], table["y"], "glm", {"trControl": control}),
        (ours.train, table[names], table["label"], "knn", {"trControl": control}),
        (ours.model_matrix, "y ~ .", table, {}),
        (ours.dummyVars, "y ~ .", table, {}),
        (ours.preProcess, table, {}),
        (ours.upSample, table[names], table["label"], {}),
        (ours.confusionMatrix, table["label"].array[::-1], table["label"], {}),
    ]:
        verify(function, *args, **kwargs).raise_for_mismatch()


@pytest.mark.live
@pytest.mark.usefixtures("unmarked")
def test_a_method_that_pastes_names_into_code_refuses_risky_ones():
    table = awkward_table([MARK, "x"])
    with pytest.raises(InputError, match="pastes column names and levels into R code"):
        r_compat.train(table[[MARK, "x"]], table["y"], "glmStepAIC")


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", [*AWKWARD, "</title></pre><img src=x>"])
def test_names_and_labels_stay_text_in_the_page(tmp_path, name):
    tables = [pd.DataFrame({name: [label]}, [name]) for label in (name, "other")]
    report = compare(*tables)
    type(report)(name, report.checks, report.sides, (name,), *tables).save(tmp_path / "report.html")
    page = Page(tmp_path / "report.html")

    assert not page.tags & {"script", "img", "link", "a"}
    assert page.attributes == {"lang", "charset", "http-equiv", "content", "name", "class"}
    assert page.text.count(name) >= 3
    assert repr(name) in page.text
