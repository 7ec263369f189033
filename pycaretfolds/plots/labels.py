"""Words on a picture. Users' text is shown as written, and shortened where it would not fit."""

from __future__ import annotations

import functools
import itertools
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pycaretfolds.plots.canvas import Axes, matplotlib
from pycaretfolds.rbase.formatting import as_character

if TYPE_CHECKING:
    from matplotlib.axis import Axis

_LONGEST = 32
_LONGEST_CAPTION = 120
_WIDEST_CAPTION, _WIDEST_PANEL_CAPTION = 54, 24
# Under these two settings, whatever the user's are, an escaped dollar is drawn as a dollar.
_PLAIN: dict[str, Any] = {"parse_math": True, "usetex": False}
# A line's height and a character's width, in font sizes.
_LINE, _CHARACTER = 1.25, 0.62


def shortened(values: Iterable[object], longest: int = _LONGEST) -> list[str]:
    """Spell values on one line each, cutting long ones so that they stay distinct.

    >>> shortened(["concentration_of_lead_in_soil", "concentration_of_zinc_in_soil"], 16)
    ['conc…_of_lead_i…', 'conc…_of_zinc_i…']
    """
    full = [" ".join(as_character(value).split()) for value in values]
    head = longest // 2
    short = [
        text if len(text) <= longest else f"{text[:head]}…{text[head + 1 - longest :]}"
        for text in full
    ]
    alike = defaultdict(list)
    for position, text in enumerate(short):
        alike[text].append(position)
    for positions in alike.values():
        if len(group := {full[position] for position in positions}) > 1:
            columns = enumerate(itertools.zip_longest(*group))
            start = max(next(n for n, letters in columns if len(set(letters)) > 1) - head // 2, 0)
            for position in positions:
                short[position] = _around(full[position], start, longest)
    uses = Counter(short)
    return [text if uses[text] == 1 else f"{text} ({n + 1})" for n, text in enumerate(short)]


def _around(text: str, start: int, longest: int) -> str:
    kept = f"{text[: longest // 4]}…{text[start:]}"
    return kept if len(kept) <= longest else f"{kept[: longest - 1]}…"


def _escaped(text: str) -> str:
    return text.replace("$", r"\$")


def _room(axis: Axis, font: str) -> float:
    """Measure an axis in font sizes. The figure's layout may yet take some of it."""
    size = matplotlib("font_manager").FontProperties(size=font).get_size_in_points()
    pixels = axis.axes.bbox.width if axis is axis.axes.xaxis else axis.axes.bbox.height
    return float(pixels / axis.axes.figure.dpi * 72 / size)


def caption(ax: Axes, x: str | None = None, y: str | None = None, title: str | None = None) -> None:
    """Label the axes, on several lines where one would stick out."""
    setters: Any = ax.set_xlabel, ax.set_ylabel, functools.partial(ax.set_title, pad=9)
    # Only a panel has neighbours that its captions could run into.
    widest = _WIDEST_CAPTION if ax.get_axes_locator() is None else _WIDEST_PANEL_CAPTION
    for setter, text, axis in zip(
        setters, (x, y, title), (ax.xaxis, ax.yaxis, ax.xaxis), strict=True
    ):
        if text is not None:
            width = int(np.clip(2 * _room(axis, "medium"), 12, widest))
            lines = textwrap.fill(shortened([text], _LONGEST_CAPTION)[0], width)
            setter(_escaped(lines), fontsize="medium", **_PLAIN)


def title_panel(ax: Axes, name: str) -> None:
    """Put a short name above one of many panels."""
    ax.set_title(_escaped(name), fontsize="small", pad=3, **_PLAIN)


def name_panel(ax: Axes, name: str) -> None:
    """Write a name in the middle of an empty panel."""
    place: dict[str, Any] = {"ha": "center", "va": "center", "transform": ax.transAxes}
    ax.text(0.5, 0.5, _escaped(textwrap.fill(name, 13)), fontsize="small", **place, **_PLAIN)


def legend(ax: Axes, entries: Sequence[tuple[Any, str]], title: str | None = None) -> None:
    """Explain these artists: beside the axes if the figure makes room there, or else inside."""
    figure: Any = ax.figure.figure
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    handles, names = zip(*entries, strict=True)
    # The names are set afterwards, as matplotlib may drop those that start with an underscore.
    box = ax.legend(
        handles,
        [""] * len(handles),
        fontsize="small",
        title=title and _escaped(shortened([title])[0]),
        title_fontsize="small",
        alignment="left",
        **({"loc": "best"} if figure.get_layout_engine() is None else beside),
    )
    box.get_title().set(**_PLAIN)
    for text, name in zip(box.get_texts(), shortened(names), strict=True):
        text.set(text=_escaped(name), **_PLAIN)


def name_ticks(
    axis: Axis, names: Sequence[object], positions: Any = None, longest: int = _LONGEST
) -> None:
    """Name the positions, by default 0, 1 and so on, slanting or thinning names to fit."""
    places = np.arange(len(names)) if positions is None else np.asarray(positions)
    is_across = axis is axis.axes.xaxis
    room = _room(axis, "small")
    step = 1
    if len(names) * _LINE > room:
        round_steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
        step = next(n for n in round_steps if len(names) / n * 2 * _LINE <= max(room, 1))
    shown = shortened(names[::step], 20 if is_across else longest)
    slant: dict[str, Any] = {}
    if is_across and (max(map(len, shown)) + 1) * _CHARACTER * len(shown) > 0.85 * room:
        is_crowded = len(shown) * _LINE * 2 > room
        slant = {"rotation": 90} if is_crowded else {"rotation": 40, "ha": "right"}
        slant["rotation_mode"] = "default" if is_crowded else "anchor"
    axis.set_ticks(places[::step], list(map(_escaped, shown)), **_PLAIN, **slant)
    axis.set_ticks([], minor=True)
    if positions is None and step == 1:  # with every name there, a mark adds nothing
        axis.set_tick_params(length=0)


def name_rows(ax: Axes, names: Sequence[object], longest: int = _LONGEST) -> None:
    """Name the rows at 0, 1 and so on, from the top."""
    name_ticks(ax.yaxis, names, longest=longest)
    margin = max(0.6, len(names) / 80)
    ax.set_ylim(len(names) - 1 + margin, -margin)


def name_points(ax: Axes, x: Iterable[float], y: Iterable[float], names: Sequence[object]) -> None:
    """Write each name beside its point: towards the middle near an edge, or else by turns."""
    low, high = ax.get_xlim()
    for turn, (*point, name) in enumerate(zip(x, y, shortened(names, 20), strict=True)):
        across = (point[0] - low) / (high - low)
        goes_left = across > 0.9 or (across > 0.3 and turn % 2 == 0)
        side, shift = ("right", -4) if goes_left else ("left", 4)
        place: dict[str, Any] = {"xytext": (shift, 0), "textcoords": "offset points", "ha": side}
        ax.annotate(
            _escaped(name), (point[0], point[1]), va="center", fontsize="x-small", **place, **_PLAIN
        )


def inches_for(names: Sequence[object]) -> float:
    """Estimate the width of the longest of these names, as a tick or a legend shows it."""
    return 0.07 * min(max(len(as_character(name)) for name in names), _LONGEST)


def counted(count: int, noun: str) -> str:
    """Write "1 row" or "1,000 rows"."""
    return f"{count:,} {noun}{'s' if count != 1 else ''}"
