"""What `verify` and `compare` return."""

import json
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, astuple, dataclass
from inspect import getattr_static
from typing import Any

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.printable import Printable
from pycaretfolds.files.opening import FilePath, as_path
from pycaretfolds.files.writing import replacing
from pycaretfolds.rbase.formatting import format_table
from r_compat.checking.check import Check
from r_compat.checking.page import Markup, page, row, section, table, tag

_WIDTH = 96
_MOST_LINES_SHOWN = 60
_HOW_GAPS_ARE_MEASURED = (
    "Gaps are absolute for values up to 1 and relative above. Rows, names and the random stream "
    "must be identical. Positions count from 0."
)


@dataclass(frozen=True)
class Producer:
    """What made one of the results. None is not known, or for `sample_kind`, not used."""

    software: str | None = None
    platform: str | None = None
    sample_kind: str | None = None
    collation: str | None = None

    @classmethod
    def of(cls, result: object) -> "Producer":
        """Read what a result records of its making."""
        # Asked for an attribute that it lacks, a linear model would be fitted by statsmodels too.
        made = getattr_static(getattr_static(result, "train", result), "provenance", None)
        return cls() if made is None else cls(made.software, None, made.sample_kind, made.collation)

    @property
    def language(self) -> str | None:
        return {"pycaretfolds": "Python", "R": "R"}.get((self.software or "").partition(" ")[0])


@dataclass(frozen=True, eq=False, repr=False)
class Report(Printable):
    """The outcome of a comparison: falsy on a mismatch, and when nothing was compared.

    Attributes
    ----------
    checks : tuple of Check
        Each ``quantity``, with the number of values ``compared`` and ``differing``, the
        ``largest`` gap, its ``tolerance``, and the ``first`` difference.
    sides : pair of Producer
        The versions, sample kind and collation behind ``ours`` and ``theirs``.
    notes : tuple of str
        What was left out and why, and R's warnings.
    ours, theirs
        The two results. ``theirs`` is None if R stopped with an error.
    """

    subject: str
    checks: tuple[Check, ...]
    sides: tuple[Producer, Producer]
    notes: tuple[str, ...]
    ours: Any
    theirs: Any

    @classmethod
    def of(
        cls,
        subject: str,
        findings: Iterable[Check | str],
        sides: tuple[Producer, Producer],
        ours: object,
        theirs: object,
    ) -> "Report":
        found = list(findings)
        checks = tuple(item for item in found if isinstance(item, Check))
        notes = [item for item in found if isinstance(item, str)]
        for setting in ("sample_kind", "collation"):
            left, right = (getattr(side, setting) for side in sides)
            if left and right and left != right:
                notes.append(f"The {setting.replace('_', ' ')}s differ: {left} and {right}.")
        return cls(subject, checks, sides, tuple(dict.fromkeys(notes)), ours, theirs)

    @property
    def mismatches(self) -> tuple[Check, ...]:
        """The checks that failed."""
        return tuple(check for check in self.checks if not check.passed)

    def __bool__(self) -> bool:
        return not self.mismatches and any(check.compared for check in self.checks)

    def raise_for_mismatch(self) -> None:
        """Raise an AssertionError that holds the printout, unless the results match."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        if not self:
            raise AssertionError(str(self))

    def to_dict(self) -> dict[str, Any]:
        """Return everything but the two results, as strict JSON can hold it."""
        return {
            "passed": bool(self),
            "subject": self.subject,
            "checks": [{**asdict(check), "passed": check.passed} for check in self.checks],
            "sides": {"ours": asdict(self.sides[0]), "theirs": asdict(self.sides[1])},
            "notes": list(self.notes),
        }

    def save(self, path: FilePath) -> None:
        """Write a .json file, or one self-contained .html page that also shows both results."""
        save_report(
            path,
            self.to_dict,
            lambda: page(self.verdict, self.subject, bool(self), _sections(self)),
        )

    @property
    def names(self) -> tuple[str, str]:
        """What to call the two sides."""
        left, right = (side.language for side in self.sides)
        return (left, right) if left and right and left != right else ("ours", "theirs")

    @property
    def verdict(self) -> str:
        """The outcome in a line."""
        count = len(self.checks)
        quantities = f"{count} quantit{'y' if count == 1 else 'ies'}"
        if self.mismatches:
            return f"Mismatch in {len(self.mismatches)} of {quantities}"
        if not self:
            return "Nothing was compared"
        return f"Match in all {quantities}" if count > 1 else f"Match in {quantities}"

    def cells(self) -> dict[str, list[str]]:
        """Return the table of checks as text, column by column."""
        return {
            "values": [f"{check.compared:,}" for check in self.checks],
            "largest gap": ["" if c.largest is None else f"{c.largest:.2g}" for c in self.checks],
            "tolerance": [f"{c.tolerance:g}" if c.tolerance else "exact" for c in self.checks],
            "outcome": list(map(_outcome, self.checks)),
        }

    def __str__(self) -> str:
        checks = format_table(self.cells(), [check.quantity for check in self.checks], gap=2)
        width = max(map(len, self.names)) + 1
        labels = [f"{name}:".ljust(width) for name in self.names]
        blocks = [f"{self.verdict}: {self.subject}", checks]
        for check in self.checks:
            if first := check.first:
                place = f", at {first.where}" if first.where else ""
                blocks.append(
                    f"First difference in {check.quantity}{place}\n"
                    f"  {labels[0]} {first.ours}\n  {labels[1]} {first.theirs}"
                )
        blocks += [textwrap.fill(note, _WIDTH) for note in self.notes]
        sides = zip(labels, map(_described, self.sides), strict=True)
        blocks.append("\n".join(f"{label} {text}" for label, text in sides if text))
        return "\n\n".join(filter(None, blocks))


def save_report(path: FilePath, as_dict: Callable[[], object], as_page: Callable[[], str]) -> None:
    """Write JSON or HTML, whichever the file's name asks for."""
    extension = as_path(path).suffix.lower()
    if extension not in (".json", ".html"):
        raise argument_error("path", "a name that ends in .json or .html", str(path))
    if extension == ".json":
        text = json.dumps(as_dict(), indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    else:
        text = as_page()
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", "backslashreplace")


def _outcome(check: Check) -> str:
    if check.passed:
        return "same" if check.compared else "empty"
    if not check.compared:
        return "DIFFERENT"
    return f"{check.differing:,} DIFFER{'S' if check.differing == 1 else ''}"


def _described(side: Producer) -> str:
    parts = [
        side.software,
        side.sample_kind and f"{side.sample_kind} sampling",
        side.collation and f"collation {side.collation}",
    ]
    return "; ".join(filter(None, parts))


def _sections(report: Report) -> Iterator[Markup]:
    """Lay a report out for its page."""
    rows = [
        row(check.quantity, [first.where, tag("code", first.ours), tag("code", first.theirs)])
        for check in report.checks
        if (first := check.first)
    ]
    if rows:
        yield section(
            "First differences", table(["Quantity", "Where", *report.names], rows, "text")
        )
    cells = report.cells()
    rows = [
        row(check.quantity, map(str.lower, texts), "" if check.passed else "fail")
        for check, *texts in zip(report.checks, *cells.values(), strict=True)
    ]
    checks = table(["Quantity", *map(str.capitalize, cells)], rows, "numbers")
    yield section("What was compared", checks, tag("p", _HOW_GAPS_ARE_MEASURED))
    if report.notes:
        yield section("Notes", tag("ul", *(tag("li", note) for note in report.notes)))
    panels = (
        tag("div", tag("h3", name), tag("pre", _printout(result)))
        for name, result in zip(report.names, (report.ours, report.theirs), strict=True)
    )
    yield section("The two results", tag("div", *panels, style="pair"))
    titles = ("Software", "Running on", "Sample kind", "Collation")
    rows = [
        row(title, [value or "not recorded" for value in pair])
        for title, *pair in zip(titles, *map(astuple, report.sides), strict=True)
        if any(pair)
    ]
    if rows:
        yield section("Set-up", table(["", *report.names], rows, "text"))


def _printout(result: object) -> str:
    lines = ("No result." if result is None else str(result)).split("\n")
    if (hidden := len(lines) - _MOST_LINES_SHOWN) > 0:
        lines[_MOST_LINES_SHOWN:] = [f"... and {hidden:,} more lines"]
    return "\n".join(lines)
