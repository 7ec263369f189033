"""The manual's snippets run and print what it says, and what it points at exists."""

import doctest
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

import pycaretfolds
from pycaretfolds.cli.main import main
from support import live

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "examples" / "README.md"]

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")


def snippets(page):
    return re.findall(
        r"^```(pycon|r|console)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    )


def runs():
    """A page runs without its R blocks, unless it needs R throughout, and with them."""
    for page in filter(snippets, PAGES):
        needs_r = any(
            re.search("r_compat|--verify|doctor|audit", text) for _, text in snippets(page)
        )
        if not needs_r:
            yield pytest.param(page, False, id=page.name)
        if needs_r or "r" in dict(snippets(page)):
            yield pytest.param(page, True, id=f"{page.name} with R", marks=pytest.mark.live)


@pytest.mark.parametrize(("page", "with_r"), list(runs()))
def test_snippets(page, with_r, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names, r_names = {"__name__": "__main__"}, live.evaluate("new.env()") if with_r else None
    for language, text in snippets(page):
        if language == "pycon":
            examples = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert runner.run(examples, clear_globs=False).failed == 0
            names = examples.globs
        elif language == "console":
            command, _, expected = text.partition("\n")
            printed = CliRunner().invoke(main, shlex.split(command)[2:]).stdout
            assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), (
                printed
            )
        elif with_r:
            code = (
                "function(text, names) capture.output(invisible(eval(parse(text = text), names)))"
            )
            printed = live.run_r(code, text, r_names).tolist()
            assert printed == re.findall("^#> (.*)", text, re.MULTILINE)


def test_each_difference_names_a_test_that_exists():
    page = (ROOT / "docs" / "differences.md").read_text().partition("## Limits")[0]
    files = list(ROOT.glob("tests/**/test_*.py"))
    known = {file.name for file in files}
    known |= {name for file in files for name in re.findall(r"def (test_\w+)", file.read_text())}

    for line in re.findall(r"^\| (?!Case).*", page, re.MULTILINE):
        named = set(re.findall(r"`(test_[\w.]+)`", line))
        assert named, line
        assert named <= known


def test_the_table_of_methods_has_each_with_its_outcomes_and_parameters():
    page = (ROOT / "docs" / "models.md").read_text()
    listed = {
        method: (outcome, set(re.findall(r"`(\w+)`", parameters)))
        for methods, outcome, parameters in re.findall(
            r"^\| (.*?) \| (Numbers|Classes|Both) \|(.*?)\|", page, re.MULTILINE
        )
        for method in re.findall(r"`(\w+)`", methods)
    }
    outcomes = {(True, False): "Numbers", (False, True): "Classes", (True, True): "Both"}
    assert listed == {
        method: (outcomes[rows.forReg.all(), rows.forClass.all()], set(rows.parameter.dropna()))
        for method, rows in pycaretfolds.modelLookup().groupby("model")
    }


def test_the_readme_lists_each_page_once():
    listed = re.findall(
        r"^\| \[.*?\]\(docs/(.*?)\)", (ROOT / "README.md").read_text(), re.MULTILINE
    )
    assert sorted(listed) == sorted(page.name for page in ROOT.glob("docs/*.md"))


def anchors(page):
    """GitHub drops a heading's punctuation, and numbers its repeats."""
    seen = Counter()
    for title in re.findall("^#+ (.*)", page.read_text(), re.MULTILINE):
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            assert heading in anchors(target)
