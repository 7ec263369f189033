"""The little of ICU that is needed everywhere, from tables that tools/unicode_tables.py writes."""

import functools
import json
import re
from pathlib import Path
from typing import Any

_LEVELS = 3  # letters, then accents, then case


@functools.cache
def _tables() -> Any:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def is_alphabetic(character: str) -> bool:
    """Unicode's Alphabetic property, which takes in vowel signs as well as letters."""
    return character.isalpha() or character in _tables()["alphabetic_signs"]


class LatinOrder:
    """ICU's root order for Latin letters, accents, digits, punctuation and common symbols."""

    def __init__(self) -> None:
        self._weights: dict[str, list[str]] = {
            text: ["".join(map(chr, ranks)) for ranks in levels]
            for text, levels in _tables()["weights"].items()
        }
        pairs = [re.escape(text) for text in self._weights if len(text) > 1]
        self._units = re.compile("|".join([*pairs, "."]), re.DOTALL)

    def key(self, label: str) -> str | None:
        """Return a sort key, or None if the label has a character that the tables lack."""
        try:
            weights = [self._weights[unit] for unit in self._units.findall(label)]
        except KeyError:
            return None
        return "\0".join("".join([one[level] for one in weights]) for level in range(_LEVELS))
