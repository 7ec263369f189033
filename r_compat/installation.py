"""`doctor`: what is installed, and the fix for what is not."""

import importlib.metadata
import importlib.util
import os
import subprocess
import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pycaretfolds.core.printable import Printable
from pycaretfolds.core.version import __version__
from pycaretfolds.models.registry import METHODS, model_class
from pycaretfolds.rbase.collation import get_collation
from r_compat import session
from r_compat.errors import RUnavailableError

#: The R packages that functions other than `train` need. Each model declares its own.
_OTHER_PACKAGES = {"e1071": ["confusionMatrix"], "RANN": ["knnImpute"]}
# No "<-": on Windows, Rscript passes this through a shell that would read it as a redirection.
_INVENTORY = "x = commandArgs(TRUE); source(x[1]); source(x[2]); print_inventory(x[-(1:2)])"
_SECONDS_TO_WAIT = 60


@dataclass(frozen=True)
class Finding:
    """One thing that was looked for. It has a `fix` if it is missing or unusable."""

    name: str
    found: str
    fix: str | None = None


@dataclass(frozen=True, repr=False)
class Installation(Printable):
    """What `doctor` found. It is falsy when something is missing."""

    findings: tuple[Finding, ...]

    def __bool__(self) -> bool:
        return not any(finding.fix for finding in self.findings)

    def to_dict(self) -> dict[str, Any]:
        """Return the findings as JSON can hold them."""
        return {"ok": bool(self), "findings": [asdict(finding) for finding in self.findings]}

    def __str__(self) -> str:
        width = max(len(finding.name) for finding in self.findings)
        lines = []
        for finding in self.findings:
            lines.append(f"{finding.name:<{width}}  {finding.found}")
            if finding.fix:
                lines.append(textwrap.indent(f"Fix: {finding.fix}", " " * (width + 2)))
        ending = "Everything that verify needs is here."
        if not self:
            ending = "Only verify and r_compat need these. pycaretfolds itself works without R."
        return "\n".join([*lines, "", ending])


def doctor() -> Installation:
    """Say which R, caret, rpy2, model packages and collation are found, and how to fix the rest.

    It does not raise when they are missing: the result is then falsy.
    """
    home = session.r_home()
    ours, rpy2 = Finding("pycaretfolds", __version__), _rpy2(home)
    packages = model_packages()
    facts = _inventory(home, packages) if home else {}
    if "R" not in facts:
        why = f"the R at {home} does not run" if home else session.why_no_home()
        unset = "unset R_HOME, or " if "R_HOME" in os.environ else ""
        return Installation((ours, Finding("R", why, unset + session.INSTALL_ALL), rpy2))
    caret = _package("caret", facts["caret"], "everything")
    found = [ours, Finding("R", f"{facts['R']}, at {home}"), caret, rpy2]
    if not caret.fix and not rpy2.fix:
        found.append(_bridge())
    found += [_package(name, facts[name], use) for name, use in packages.items()]
    return Installation((*found, _collation(facts["collation"], facts["ICU"])))


def model_packages() -> dict[str, str]:
    """List the R packages behind pycaretfolds' methods and steps, and what needs each."""
    users = dict(_OTHER_PACKAGES)
    for method in METHODS:
        for package in model_class(method).r_packages:
            users[package] = [*users.get(package, ()), method]
    return {package: ", ".join(users[package]) for package in sorted(users, key=str.lower)}


def _inventory(home: str, packages: dict[str, str]) -> dict[str, str]:
    """Ask an R of its own, so that the answer does not depend on rpy2."""
    scripts = [str(session.SCRIPTS / name) for name in ("settings.R", "installation.R")]
    program = str(Path(home, "bin", "Rscript"))
    command = [program, *session.CLEAN_START, "-e", _INVENTORY, *scripts, "caret"]
    try:
        answer = subprocess.run(
            [*command, *packages],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**os.environ, "PATH": session.search_path()},
            timeout=_SECONDS_TO_WAIT,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return {}
    lines = (line.split("\t") for line in answer.stdout.decode(errors="replace").splitlines())
    return {fields[1]: fields[2] for fields in lines if len(fields) == 3 and fields[0] == "found"}


def _package(name: str, version: str, use: str) -> Finding:
    if version:
        return Finding(name, version)
    if name in ("klaR", "xgboost"):  # each needs an older R than the rest
        return Finding(name, f"not installed, so verify cannot compare {use}")
    return Finding(name, f"not installed; needed for {use}", session.install_command([name]))


def _rpy2(home: str | None) -> Finding:
    try:
        if importlib.util.find_spec("rpy2"):
            return Finding("rpy2", importlib.metadata.version("rpy2"))
    except ImportError:
        pass
    fix = session.install_rpy2(home)
    return Finding("rpy2", "not installed", fix if home else f"{fix} (after R)")


def _bridge() -> Finding:
    try:
        session.call("invisible")
    except RUnavailableError as error:
        problem, _, fix = str(error).rpartition(").\n")
        return Finding("bridge", f"{problem})" if problem else "R does not start", fix)
    return Finding("bridge", "R and caret start inside Python")


def _collation(in_r: str, icu: str) -> Finding:
    ours = get_collation()
    if not icu and ours != "C" and not ours.startswith("key "):
        fix = 'set_collation("C"), or set_collation(locale.strxfrm) to follow this R'
        return Finding("collation", f"{ours} here, but this R has no ICU and uses {in_r}", fix)
    found = f"{ours} here; R on its own uses {in_r}" + (f" (ICU {icu})" if icu else "")
    return Finding("collation", found)
