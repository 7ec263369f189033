"""Whole scripts, as people write them, under audit."""

import functools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import r_compat
from r_compat import session
from r_compat.auditing.watched import METHODS, python_name
from r_compat.checking.mirrored import MIRRORED

HERE = Path(__file__).parent
SCRIPTS = sorted(path.name for path in (HERE / "scripts").glob("*.R"))
WITHOUT_R = """
import sys, pytest
sys.modules["rpy2"] = None
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "."]))
"""

pytestmark = pytest.mark.live


def test_scripts_print_the_same_match_and_leave_tests_that_need_no_r(tmp_path, monkeypatch):
    """One test, as the three checks share the runs, and the last one a process."""
    monkeypatch.chdir(HERE)
    count = 0
    for name in SCRIPTS:
        script = f"scripts/{name}"
        run = functools.partial(subprocess.Popen, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        with run([Path(session.r_home(), "bin", "Rscript"), script]) as plain:
            result = r_compat.audit(script, tests=tmp_path)
            printed = [text.decode() for text in plain.communicate()]
        assert result, str(result)
        assert [result.stdout, result.stderr] == printed
        found = {(c.line, python_name(c.function)) for c in result.calls if c.file == script}
        assert calls_in_text(HERE / script) <= found, name
        count += len(result.calls)

    no_r = {**os.environ, "PATH": "", "R_HOME": str(tmp_path / "none")}
    ran = subprocess.run(
        [sys.executable, "-c", WITHOUT_R], cwd=tmp_path, env=no_r, capture_output=True, text=True
    )
    assert f"{count} passed" in ran.stdout, ran.stdout + ran.stderr
    assert ran.returncode == 0


def calls_in_text(path):
    """Find the mirrored calls by another way than the audit's."""
    lines = enumerate(path.read_text().splitlines(), 1)
    return {
        (number, python_name(name))
        for number, line in lines
        for name in re.findall(r"([\w.]+)\(", line.partition("#")[0])
        if python_name(name) in (*MIRRORED, *METHODS) and "summary(dataset)" not in line
    }
