"""What importing costs, what installing needs, and what must not depend on the machine."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import pycaretfolds
import r_compat

HEAVY = {"numba", "scipy", "sklearn", "statsmodels", "matplotlib", "rpy2", "joblib"}
PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
REQUIRED = list(map(Requirement, PROJECT["project"]["dependencies"]))
SOURCES = {
    file: file.read_text("utf-8")
    for package in (pycaretfolds, r_compat)
    for file in Path(package.__file__).parent.rglob("*.py")
}


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize(
    ("code", "also_absent"),
    [
        ("import pycaretfolds, r_compat", {"numpy", "pandas"}),
        ("import pycaretfolds as p; p.createFolds(range(500))", set()),
        ("import pycaretfolds as p; p.kfoldLM({'y': p.rnorm(500), 'x': p.runif(500)})", set()),
    ],
)
def test_small_jobs_load_nothing_heavy(code, also_absent):
    loaded = set(python(f"{code}; import sys; print(*sys.modules)").split())
    assert not loaded & (HEAVY | also_absent)


def test_kernels_compile_where_no_cache_can_be_written():
    code = """
from numba.core import caching
def refuse(locator): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
import pycaretfolds
print(pycaretfolds.runif(200_000, seed=1)[0].round(7))"""
    assert python(code).strip() == "0.2655087"  # R: set.seed(1); runif(1)


def test_every_public_name_is_documented():
    assert [name for name in pycaretfolds.__all__ if not getattr(pycaretfolds, name).__doc__] == []


def test_no_arithmetic_depends_on_the_processor():
    """Long doubles have three widths, C's long has two, and fastmath reorders and fuses."""
    pattern = re.compile(r"longdouble|float96|float128|np\.u?long\b|fastmath")
    assert [file.name for file, source in SOURCES.items() if pattern.search(source)] == []


def test_every_dependency_is_imported():
    modules = {"pyicu-wheels": "icu", "scikit-learn": "sklearn"}
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", "\n".join(SOURCES.values()), re.M))
    needed = {modules.get(one.name, one.name.replace("-", "_")) for one in REQUIRED}
    assert needed - imported == set()


@pytest.mark.parametrize(
    ("version", "platform", "release", "machine", "without_wheels"),
    [
        ("3.11", "linux", "5.15.0-105-generic", "x86_64", set()),
        ("3.14", "win32", "2022Server", "AMD64", set()),
        ("3.14", "darwin", "24.6.0", "arm64", set()),
        ("3.11", "darwin", "25.0.0", "x86_64", set()),
        ("3.13", "darwin", "23.6.0", "arm64", {"pyicu-wheels"}),
        ("3.11", "darwin", "22.6.0", "x86_64", {"pyicu-wheels"}),
        ("3.15", "linux", "6.8.0", "x86_64", {"pyicu-wheels"}),
        ("3.13", "win32", "11", "ARM64", {"pyarrow"}),
    ],
)
def test_a_package_is_required_just_where_it_has_wheels(
    version, platform, release, machine, without_wheels
):
    system = {
        "python_version": version,
        "sys_platform": platform,
        "platform_release": release,
        "platform_machine": machine,
    }
    left_out = {one.name for one in REQUIRED if one.marker and not one.marker.evaluate(system)}
    assert left_out == without_wheels


def test_the_main_job_needs_neither_pyicu_nor_pyarrow():
    code = """
import sys
sys.modules["icu"] = sys.modules["pyarrow"] = None
import pandas, pycaretfolds
boston = pandas.read_csv(sys.argv[1])
print(pycaretfolds.kfoldLM(boston, 5, "medv ~ .", seed=42))
pycaretfolds.train("medv ~ rm + factor(chas)", boston, "lm", "scale", seed=1)"""
    boston = Path(__file__).parents[1] / "examples" / "data" / "BostonHousing.csv"
    assert "4.8293" in python(code, boston)  # R's RMSE, as in the README
