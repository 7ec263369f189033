"""One HTML page, with no script and nothing to fetch. All text goes through `tag`."""

import html
from collections.abc import Iterable, Sequence
from pathlib import Path

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Markup(str):
    """Text that is already HTML."""


def tag(name: str, *content: str, style: str = "") -> Markup:
    inner = "".join(part if isinstance(part, Markup) else html.escape(part) for part in content)
    opening = f'{name} class="{style}"' if style else name
    return Markup(f"<{opening}>{inner}</{name}>" + ("\n" if name in ("tr", "section") else ""))


def table(headers: Sequence[str], rows: Iterable[Markup], style: str) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", header) for header in headers)))
    return tag("div", tag("table", head, tag("tbody", *rows), style=style), style="scroll")


def row(label: str, cells: Iterable[str], style: str = "") -> Markup:
    return tag("tr", tag("th", label), *(tag("td", cell) for cell in cells), style=style)


def section(title: str, *content: Markup) -> Markup:
    return tag("section", tag("h2", title), *content)


def page(title: str, subject: str, passed: bool, sections: Iterable[Markup]) -> str:
    """Return the whole document."""
    heading = tag("h1", title), tag("code", subject)
    body = tag("main", tag("header", *heading, style="pass" if passed else "fail"), *sections)
    head = tag(
        "head",
        Markup('<meta charset="utf-8">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
        Markup('<meta name="viewport" content="width=device-width, initial-scale=1">'),
        tag("title", f"{title}: {subject}"),
        tag("style", Markup(Path(__file__).with_suffix(".css").read_text("utf-8"))),
    )
    return f'<!DOCTYPE html>\n<html lang="en">{head}\n{tag("body", body)}</html>\n'
