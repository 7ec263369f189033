"""What doctor and verify say when parts of the installation are missing."""

import contextlib
import json
import sys
import types

import pytest

import r_compat
from r_compat import installation, session

REPORT = """
    import json, sys
    {hide}
    import pycaretfolds, r_compat
    found = r_compat.doctor()
    try:
        error = r_compat.verify(pycaretfolds.runif, 1).verdict
    except r_compat.RUnavailableError as missing:
        error = str(missing)
    print(json.dumps([bool(found), found.to_dict(), str(found), error]))
"""
HIDE_R = "sys.executable = '/nowhere/python'"
HIDE_RPY2 = "sys.modules['rpy2'] = None"


def fixes(run_python, hide, **variables):
    ok, found, printout, error = json.loads(
        run_python(REPORT.format(hide=hide), **variables).stdout
    )
    missing = {item["name"]: item["fix"] for item in found["findings"] if item["fix"]}

    assert ok is found["ok"] is False
    assert all(f"Fix: {fix.splitlines()[0]}" in printout for fix in missing.values())
    return missing, error


def test_without_r_or_rpy2(run_python, tmp_path):
    missing, error = fixes(run_python, f"{HIDE_R}; {HIDE_RPY2}", PATH=str(tmp_path), R_HOME=None)

    assert list(missing) == ["R", "rpy2"]
    assert missing["R"] == session.INSTALL_ALL
    assert error == f"R was not found. Install R, caret and rpy2: {session.INSTALL_ALL}"


def test_with_a_wrong_r_home(run_python, tmp_path):
    missing, error = fixes(run_python, "", R_HOME=str(tmp_path))

    assert missing["R"].startswith("unset R_HOME")
    assert f"R_HOME is {tmp_path}, which holds no R" in error


@pytest.mark.live
def test_r_and_caret_are_found_without_rpy2(run_python):
    missing, error = fixes(run_python, HIDE_RPY2)

    assert not {"R", "caret"} & set(missing)
    assert missing["rpy2"].startswith("pip install")
    assert error == f"rpy2 is not installed. Install it: {missing['rpy2']}"


def test_with_an_old_r_that_does_not_run(run_python, tmp_path):
    (tmp_path / "library" / "base").mkdir(parents=True)
    (tmp_path / "library" / "base" / "DESCRIPTION").write_text("Package: base\nVersion: 4.2.2\n")
    missing, error = fixes(run_python, HIDE_RPY2, R_HOME=str(tmp_path))

    assert list(missing) == ["R", "rpy2"]
    assert error.endswith("rpy2-rinterface==3.6.5")


@pytest.mark.live
def test_an_rpy2_that_cannot_load_r(run_python, tmp_path):
    (tmp_path / "rpy2").mkdir()
    (tmp_path / "rpy2" / "__init__.py").write_text("raise Exception('symbol not found')")
    missing, error = fixes(run_python, f"sys.path.insert(0, {str(tmp_path)!r})")

    assert missing["bridge"].startswith("Build it for this R: pip install")
    assert "symbol not found" in error


@pytest.mark.live
def test_versions_are_rs_own_and_a_missing_package_has_its_command(in_r, monkeypatch):
    monkeypatch.setattr(installation, "model_packages", lambda: {"stats": "lm"})
    found = r_compat.doctor()
    versions = {finding.name: finding.found for finding in found.findings}

    assert found
    assert versions["caret"] == in_r("function() packageDescription('caret')$Version")[0]
    assert versions["R"].startswith(in_r("function() format(getRversion())")[0])
    assert "R on its own uses" in versions["collation"]

    monkeypatch.setattr(installation, "model_packages", lambda: {"absentpackage": "a method"})
    assert "absentpackage" in r_compat.doctor().findings[-2].fix


def test_r_is_found_in_the_windows_registry(monkeypatch, tmp_path):
    """A stand-in registry holds what R's installer writes, and rpy2's own search reads it."""
    situation = pytest.importorskip("rpy2.situation")
    versions = ["4.4.3", "4.5.1"]
    registry = types.SimpleNamespace(
        HKEY_CURRENT_USER="user",
        HKEY_LOCAL_MACHINE="machine",
        OpenKeyEx=lambda parent, name: contextlib.nullcontext(name),
        QueryInfoKey=lambda key: (len(versions), 0, 0),
        EnumKey=lambda key, position: versions[position],
        QueryValueEx=lambda key, name: (str(tmp_path / f"R-{key}"), 1),
    )
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setattr(session.shutil, "which", lambda name, path=None: None)
    monkeypatch.setitem(sys.modules, "winreg", registry)

    assert session.r_home() == situation.r_home_from_registry() == str(tmp_path / "R-4.5.1")
