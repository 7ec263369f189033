"""Whatever is wrong with numba's cache, a kernel is compiled again and gives its answer."""

import errno
import importlib.util
import sys

import pytest
from numba.core import caching, config

SOURCE = """
from pycaretfolds.core.compiled import Kernel

@Kernel
def shifted(x):
    return x + {}
"""
SHARED = """
from pycaretfolds.core.compiled import subroutine

STEP = {}

@subroutine
def step():
    return {}
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Import the kernel afresh. Return its value, and whether its code came from the cache."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    source = tmp_path / "kernel.py"
    source.write_text(SOURCE.format(1), "utf-8")

    def fresh(x=1):
        spec = importlib.util.spec_from_file_location("kernel", source)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        loop = module.shifted.compiled
        return loop(x), bool(loop.stats.cache_hits)

    return fresh


def zero_the_middle(data):
    return data[: len(data) // 3] + bytes(40) + data[len(data) // 3 + 40 :]


def full_disk(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"], ids=["index", "code"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: b"", zero_the_middle],
    ids=["cut short", "empty", "zeros"],
)
def test_a_damaged_cache_costs_one_compilation(run, tmp_path, pattern, damage):
    assert [run(), run()] == [(2, False), (2, True)]
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [(2, False), (2, True)]


def test_a_full_disk_costs_a_compilation_each_time(run, monkeypatch):
    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", full_disk)
    assert [run(), run()] == [(2, False), (2, False)]


def test_a_save_that_fails_half_way_does_not_revive_old_code(run, tmp_path, monkeypatch):
    run()
    (tmp_path / "kernel.py").write_text(SOURCE.format(10), "utf-8")
    monkeypatch.setattr(caching.IndexDataCacheFile, "_save_data", full_disk)
    assert [run(), run()] == [(11, False), (11, False)]


def test_code_filed_under_another_signature_is_not_run(run, tmp_path):
    run(1), run(0.5)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert [run(0.5), run(0.5)] == [(1.5, False), (1.5, True)]


def test_a_change_in_another_file_recompiles_the_kernels_that_use_it(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "kernel.py").write_text(
        "from shared_code import STEP, step" + SOURCE.format("step() + STEP"), "utf-8"
    )
    for returned, constant in [(1, 10), (2, 10), (2, 20)]:
        monkeypatch.delitem(sys.modules, "shared_code", raising=False)
        (tmp_path / "shared_code.py").write_text(SHARED.format(constant, returned), "utf-8")
        expected = 1 + returned + constant
        assert [run(), run()] == [(expected, False), (expected, True)]
