"""What `audit` returns."""

import collections
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pycaretfolds.core.printable import Printable
from pycaretfolds.files.opening import FilePath
from r_compat.checking.check import plain
from r_compat.checking.page import Markup, page, row, section, table, tag
from r_compat.checking.report import save_report

Verdict = Literal["match", "mismatch", "unsupported"]
_WIDTH = 96


@dataclass(frozen=True)
class AuditedCall:
    """One call. `reason` is a mismatch's first difference, or why the call is unsupported.

    `function` is R's name. `python` is the line that ports it, or "" if there is none.
    """

    function: str
    file: str
    line: int | None
    verdict: Verdict
    python: str = ""
    reason: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Printable):
    """The outcome of an audit. It is truthy if the script ran to its end and all calls match.

    Attributes
    ----------
    calls : tuple of AuditedCall
        In the order in which they ended, each with ``function``, ``file``, ``line``, ``verdict``,
        ``python`` and ``reason``.
    error : str or None
        R's message, if the script stopped.
    notes : tuple of str
        What a port needs beyond the lines that are shown.
    stdout, stderr : str
        What the script printed.
    """

    script: str
    calls: tuple[AuditedCall, ...]
    error: str | None
    notes: tuple[str, ...]
    stdout: str
    stderr: str
    software: str

    def __bool__(self) -> bool:
        all_match = all(call.verdict == "match" for call in self.calls)
        return self.error is None and all_match and self._has_work

    @property
    def _has_work(self) -> bool:
        """To set a seed proves nothing about a script."""
        return any(call.function != "set.seed" for call in self.calls)

    @property
    def verdict(self) -> str:
        """The outcome in a line."""
        total, counts = len(self.calls), collections.Counter(call.verdict for call in self.calls)
        if not total:
            found = "No call to a function that pycaretfolds mirrors was found"
        elif not self._has_work:
            found = "No call to a function that pycaretfolds mirrors was found, but for set.seed"
        elif counts["match"] == total:
            found = f"All {total:,} calls match" if total > 1 else "The one call matches"
        else:
            listed = ", ".join(f"{counts[name]:,} {name}" for name in sorted(counts))
            found = f"Of {total:,} call{'s' if total > 1 else ''}: {listed}"
        return found if self.error is None else f"The script stopped. {found} up to there"

    def to_dict(self) -> dict[str, Any]:
        """Return everything, as JSON can hold it."""
        return {"passed": bool(self), **asdict(self)}

    def save(self, path: FilePath) -> None:
        """Write a .json file, or one self-contained .html page."""
        save_report(
            path, self.to_dict, lambda: page(self.verdict, self.script, bool(self), self._page())
        )

    def _rows(self) -> Iterator[tuple[str, str, AuditedCall]]:
        """Group a loop's calls. Yield the place, the function and its count, and the first."""
        groups = collections.defaultdict(list)
        for call in self.calls:
            groups[call.file, call.line, call.function, call.verdict].append(call)
        for first, *others in groups.values():
            place = "" if first.file == self.script else f"{plain(first.file)}:"
            times = f" x {len(others) + 1:,}" if others else ""
            yield place + str(first.line or "?"), first.function + times, first

    def __str__(self) -> str:
        rows: list[tuple[str, str, str, str, str | None]] = []
        rows += [("line", "call", "verdict", "Python", None)] if self.calls else []
        rows += [(at, name, one.verdict, one.python, one.reason) for at, name, one in self._rows()]
        widths = [max((len(cells[at] or "") for cells in rows), default=0) for at in range(3)]
        indent, lines = " " * (widths[0] + 2), []
        for place, name, verdict, python, reason in rows:
            shown = verdict.upper() if reason else verdict
            lines.append(
                f"{place:>{widths[0]}}  {name:<{widths[1]}}  {shown:<{widths[2]}}  {python}"
            )
            if reason:
                lines += textwrap.wrap(
                    plain(" ".join(reason.split())),
                    _WIDTH,
                    initial_indent=indent,
                    subsequent_indent=indent,
                )
        blocks = [
            "\n".join(map(str.rstrip, lines)),
            *(textwrap.fill(n, _WIDTH) for n in self.notes),
        ]
        blocks += [] if self.error is None else [self.error]
        return "\n\n".join(filter(None, [*blocks, f"{self.verdict}: {self.script}"]))

    def _page(self) -> Iterator[Markup]:
        if self.error is not None:
            yield section("R's message", tag("pre", self.error))
        rows = [
            row(
                place,
                [name, call.verdict, tag("code", call.python), call.reason or ""],
                "" if call.verdict == "match" else "fail",
            )
            for place, name, call in self._rows()
        ]
        if rows:
            yield section(
                "Calls", table(["Line", "Call", "Verdict", "Python", "Why"], rows, "calls")
            )
        notes = [f"The script was run in {self.software}.", *self.notes]
        yield section("Notes", tag("ul", *(tag("li", note) for note in notes)))
