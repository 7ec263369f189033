"""R's rules for names."""

import re
from collections.abc import Sequence

from pycaretfolds.rbase.unicode_tables import is_alphabetic

RESERVED = frozenset(
    "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA "  # noqa: SIM905
    "NA_integer_ NA_real_ NA_character_ NA_complex_".split()
)


def is_letter(character: str) -> bool:
    """R counts vowel signs and other scripts' digits as letters, but not accents or tone marks."""
    return character.isalpha() or (
        not character.isascii() and (character.isdecimal() or is_alphabetic(character))
    )


def make_names(names: Sequence[str]) -> list[str]:
    """R's `make.names(unique = TRUE)`."""
    return with_suffixes(names, list(map(syntactic, names)))


def syntactic(name: str) -> str:
    """R's `make.names`, for one name."""
    starts_well = bool(name) and (is_letter(name[0]) or re.match(r"\.(?![0-9])", name))
    mended = "".join(c if is_letter(c) or c in "0123456789_" else "." for c in name)
    mended = mended if starts_well else f"X{mended}"
    return f"{mended}." if mended in RESERVED else mended


def with_suffixes(written: Sequence[str], mended: Sequence[str]) -> list[str]:
    """Tell repeats apart by .1, .2 and so on. As in R, names left as `written` go first."""
    names, taken, counts = list(mended), set(mended), dict[str, int]()
    for at in sorted(range(len(names)), key=lambda at: mended[at] != written[at]):
        stem = mended[at]
        while stem in counts and names[at] in taken:
            counts[stem] += 1
            names[at] = f"{stem}.{counts[stem]}"
        counts.setdefault(stem, 0)
        taken.add(names[at])
    return names
