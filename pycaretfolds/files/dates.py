"""Dates and times, however they are spelt, where only one reading is possible."""

import datetime
import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.files.options import UnclearCell

ORDERS = ("dmy", "mdy", "ymd")
#: R's Date in pandas. A datetime64 column would be POSIXct, which models count in seconds.
DATE_TYPES = {pa.date32(): pd.ArrowDtype(pa.date32())}

_SET_ORDER = 'Set `dates` to "dmy", "mdy" or "ymd"'
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_PART = r"(\d{1,4}|" + "|".join(_MONTHS) + r")(?:st|nd|rd|th)?"
_DATE = (
    rf"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{_PART}(?:[-/]|[.,]? |[.年]){_PART}"
    rf"(?:[-/]|[.,]? |[.月]){_PART}日?"
    r"(?:(?:T|,? )(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]m)?"
    r" ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$"
)
_SHORT_YEAR = r"^\d\d?[-/]\d\d?[-/]\d\d\b|^\d\d\.\d\d\.\d\d\b"
_LONG_YEAR = r"(?i)^\d{4}\D+\d\d?\D+\d\d?(\D|$)|^\d\d?\D+\d\d?\D+\d{4}\b|^[^:]*[a-z]{3}"


def date_like(cells: pa.Array) -> Any:
    """Flag the cells that are shaped like dates, unlike 1.2.3 or 555-123-4567."""
    years = pc.match_substring_regex(cells, f"{_SHORT_YEAR}|{_LONG_YEAR}")
    return pc.and_(pc.match_substring_regex(cells, _DATE), years)


def as_times(cells: pa.StringArray, order: str | None) -> pa.Array:
    """Read distinct cells as dates, or as date-times if any has a time of day or a zone."""
    times = _moments(cells, order)
    days = times.cast(pa.date32(), safe=False)
    return days if days.cast(pa.timestamp("us")).equals(times) else times


def _moments(cells: pa.StringArray, order: str | None) -> pa.Array:
    """Use the one order that fits all the cells. Times with zones come in UTC."""
    for zone in (None, "UTC"):
        try:
            return cells.cast(pa.timestamp("us", zone))
        except pa.ArrowInvalid:
            pass
    texts, pattern = cells.to_pylist(), re.compile(_DATE)
    matches = [pattern.match(text) for text in texts]
    readings = {
        name: [_moment(match, name, order is not None) if match else None for match in matches]
        for name in ([order] if order else ORDERS[:2])
    }
    times, *others = sorted(readings.values(), key=lambda reading: reading.count(None))
    if None in times:
        at = times.index(None)
        if order is None and (match := matches[at]) and max(map(len, match.groups()[:3:2])) < 4:
            raise UnclearCell(texts[at], "whose year has only two digits", _SET_ORDER)
        raise UnclearCell(texts[at], "which is not a date like the others", "Correct it")
    if others and None not in others[0] and others[0] != times:
        at = next(at for at, time in enumerate(times) if time != others[0][at])
        raise UnclearCell(texts[at], "which may have the day or the month first", _SET_ORDER)
    zoned = [bool(time and time.tzinfo) for time in times]
    if any(zoned) and not all(zoned):
        cell = texts[zoned.index(False)]
        raise UnclearCell(cell, "which lacks the time zone that others have", "Add it")
    return pa.array(times, pa.timestamp("us", "UTC" if zoned[0] else None))


def _moment(match: re.Match[str], order: str, short_years: bool) -> datetime.datetime | None:
    first, second, third, hour, minute, seconds, fraction, half, zone = match.groups("")
    if first.isalpha():
        order = "mdy"
    elif len(first) == 4:
        order = "ymd"
    elif second.isalpha() and order == "mdy":
        order = "dmy"
    parts = dict(zip(order, (first, second, third), strict=True))
    year, month = parts["y"], _MONTHS.get(parts["m"].lower(), parts["m"])
    if len(year) == 2 and short_years:
        year = ("19" if year >= "69" else "20") + year  # as R's %y
    hours = int(hour or 0) % 12 + 12 * (half.lower() == "pm") if half else int(hour or 0)
    clock = (
        f"{hours:02}:{minute:0>2}:{seconds:0>2}.{fraction or 0}{'Z' if zone.isalpha() else zone}"
    )
    try:
        return datetime.datetime.fromisoformat(f"{year}-{month:0>2}-{parts['d']:0>2}T{clock}")
    except ValueError:
        return None
