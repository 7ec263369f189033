"""docs/reference.md is current, and the docstrings behind it describe every argument."""

import importlib.util
from pathlib import Path

import pytest

import pycaretfolds

_spec = importlib.util.spec_from_file_location(
    "reference", Path(__file__).parents[1] / "tools" / "reference.py"
)
reference = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(reference)


@pytest.fixture(scope="module")
def names():
    return reference.public_names()


def test_the_page_is_current():
    is_current = reference.TARGET.read_text("utf-8") == reference.page()
    assert is_current, "Run `python tools/reference.py`."


def test_the_page_has_every_exported_name():
    lines = reference.TARGET.read_text("utf-8").splitlines()
    absent = {name for name in pycaretfolds.__all__ if f"### {name}" not in lines}
    assert absent == {"__version__", "plots"}


def test_every_name_has_a_docstring_of_its_own(names):
    # A dataclass without one is given its signature.
    bare = [
        name
        for name, thing in names.items()
        if (thing.__doc__ or name + "(").startswith(name + "(")
    ]
    assert bare == []


def test_every_argument_is_described(names):
    called = {name: thing for name, thing in names.items() if reference.is_called(thing)}
    missing = {name: reference.undescribed(thing) for name, thing in called.items()}
    assert {name: arguments for name, arguments in missing.items() if arguments} == {}


def test_every_class_that_takes_settings_lists_them(names):
    configured = [
        name
        for name, thing in names.items()
        if hasattr(thing, "get_params") or hasattr(thing, "caret_folds")
    ]
    assert configured
    assert [name for name in configured if not reference.is_called(names[name])] == []


def test_an_argument_counts_only_if_listed_or_named_as_code():
    def function(listed, named, in_prose, in_example, **options):
        """Take ``named``, and in_prose too.

        Parameters
        ----------
        listed : int
            A count.

        Examples
        --------
        >>> dict(in_example=1)
        {'in_example': 1}
        """

    assert reference.undescribed(function) == ["in_prose", "in_example", "options"]
