"""The audit of a whole script, beside the time that it may take: twice Rscript's and 3 seconds."""

import functools
import subprocess
import sys
import time
from pathlib import Path

import tables
from measure import Case

ALLOWANCE = "2 x Rscript + 3 s"
HOMEWORK = tables.EXAMPLES.parent / "audit" / "homework.R"
LOOP = """homes <- MASS::Boston
for (turn in 1:1000) fit <- lm(medv ~ ., data = homes[-(turn %% 506 + 1), ])"""


def allowance(script):
    started = time.perf_counter()
    subprocess.run(["Rscript", script], capture_output=True, check=True)
    time.sleep(time.perf_counter() - started + 3)


def audit(script):
    command = [sys.executable, "-m", "pycaretfolds", "audit", script]
    report = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    if " match" not in report or "mismatch" in report:
        raise RuntimeError(report)


def contenders(script):
    if not isinstance(script, Path):
        code, script = script, Path(tables.SCRATCH.name, "audited.R")
        script.write_text(code)
    return {"ours": lambda: audit(script), ALLOWANCE: lambda: allowance(script)}


def cases():
    for name, size, script in (
        ("`audit` of homework.R", "small", HOMEWORK),
        ("`audit` of 1,000 calls of `lm`", "large", LOOP),
    ):
        build = functools.partial(contenders, script)
        yield Case(name, size, build, {ALLOWANCE: 1}, in_process=False)
