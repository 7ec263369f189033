"""A report as one HTML page, with no script and nothing to fetch. All text goes through `_tag`."""

import html
from collections.abc import Iterable, Sequence
from pathlib import Path

from r_compat.checking.report import Report

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MOST_LINES_SHOWN = 60
_SETTINGS = {
    "software": "Software",
    "platform": "Running on",
    "sample_kind": "Sample kind",
    "collation": "Collation",
}
_HOW_GAPS_ARE_MEASURED = (
    "Gaps are absolute for values up to 1 and relative above. Rows, names and the random stream "
    "must be identical. Positions count from 0."
)


class _Markup(str):
    """Text that is already HTML."""


def _tag(name: str, *content: str, style: str = "") -> _Markup:
    inner = "".join(part if isinstance(part, _Markup) else html.escape(part) for part in content)
    opening = f'{name} class="{style}"' if style else name
    return _Markup(f"<{opening}>{inner}</{name}>" + ("\n" if name in ("tr", "section") else ""))


def _table(headers: Sequence[str], rows: Iterable[_Markup], style: str) -> _Markup:
    head = _tag("thead", _tag("tr", *(_tag("th", header) for header in headers)))
    return _tag("div", _tag("table", head, _tag("tbody", *rows), style=style), style="scroll")


def _row(label: str, cells: Iterable[str], style: str = "") -> _Markup:
    return _tag("tr", _tag("th", label), *(_tag("td", cell) for cell in cells), style=style)


def _section(title: str, *content: _Markup) -> _Markup:
    return _tag("section", _tag("h2", title), *content)


def page(report: Report) -> str:
    """Return the whole document."""
    header = _tag(
        "header",
        _tag("h1", report.verdict),
        _tag("code", report.subject),
        style="pass" if report else "fail",
    )
    notes = _tag("ul", *(_tag("li", note) for note in report.notes))
    body = _tag(
        "main",
        header,
        *([_differences(report)] if report.mismatches else []),
        _checks(report),
        *([_section("Notes", notes)] if report.notes else []),
        _results(report),
        _settings(report),
    )
    head = _tag(
        "head",
        _Markup('<meta charset="utf-8">'),
        _Markup(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
        _Markup('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        _tag("title", f"{report.verdict}: {report.subject}"),
        _tag("style", _Markup(Path(__file__).with_suffix(".css").read_text("utf-8"))),
    )
    return f'<!DOCTYPE html>\n<html lang="en">{head}\n{_tag("body", body)}</html>\n'


def _differences(report: Report) -> _Markup:
    rows = (
        _row(check.quantity, [first.where, _tag("code", first.ours), _tag("code", first.theirs)])
        for check in report.checks
        if (first := check.first)
    )
    return _section("First differences", _table(["Quantity", "Where", *report.names], rows, "text"))


def _checks(report: Report) -> _Markup:
    cells = report.cells()
    rows = (
        _row(check.quantity, map(str.lower, line), "" if check.passed else "fail")
        for check, *line in zip(report.checks, *cells.values(), strict=True)
    )
    table = _table(["Quantity", *map(str.capitalize, cells)], rows, "numbers")
    return _section("What was compared", table, _tag("p", _HOW_GAPS_ARE_MEASURED))


def _results(report: Report) -> _Markup:
    panels = (
        _tag("div", _tag("h3", name), _tag("pre", _printout(result)))
        for name, result in zip(report.names, (report.ours, report.theirs), strict=True)
    )
    return _section("The two results", _tag("div", *panels, style="pair"))


def _printout(result: object) -> str:
    lines = ("No result." if result is None else str(result)).split("\n")
    if (hidden := len(lines) - _MOST_LINES_SHOWN) > 0:
        lines[_MOST_LINES_SHOWN:] = [f"... and {hidden:,} more lines"]
    return "\n".join(lines)


def _settings(report: Report) -> _Markup:
    values = {title: [getattr(s, name) for s in report.sides] for name, title in _SETTINGS.items()}
    rows = [
        _row(title, [value or "not recorded" for value in pair])
        for title, pair in values.items()
        if any(pair)
    ]
    return _section("Set-up", _table(["", *report.names], rows, "text")) if rows else _Markup()
