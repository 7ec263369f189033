"""Write pycaretfolds/rbase/unicode_tables.json from the installed PyICU.

python tools/unicode_tables.py
"""

import itertools
import json
from pathlib import Path

import icu

TARGET = Path(__file__).parents[1] / "pycaretfolds" / "rbase" / "unicode_tables.json"
COLLATOR = icu.Collator.createInstance(icu.Locale("root"))

# Latin letters, their accents, and the digits, punctuation and symbols found among them.
# Unicode 15 is the limit, since later characters have no settled place in older ICUs.
ORDERED = (
    r"[[[[:Latin:]&[\u0000-\uFFFF]][[:Common:]&[\u0000-\u22FF]][\u0300-\u036F\uFEFF\uFFFD]]"
    r"&[:Age=15.0:]]"
)
# Root collation treats a middle dot after an l as an accent. It has no other such pair here.
PAIRS = [letter + dot for letter in "lL" for dot in "\u00b7\u0387"]
ALPHABETIC_SIGNS = "[[:Alphabetic:]-[:Letter:]]"


def elements(text):
    """Return the primary, secondary and tertiary weights of each collation element."""
    found = []
    for half in COLLATOR.createCollationElementIterator(text):
        weights = [half >> 16 & 0xFFFF, half >> 8 & 0xFF, half & 0x3F]
        if half & 0xC0 == 0xC0:  # the low bits of the element before
            found[-1] = [high + low for high, low in zip(found[-1], weights, strict=True)]
        else:
            found.append([weight << 16 for weight in weights])
    return found


def ranked_weights():
    """Map each text to its weights at the three levels, as ranks from 1. Zeros are left out."""
    found = {text: elements(text) for text in [*icu.UnicodeSet(ORDERED), *PAIRS]}
    ranks = []
    for level in zip(*itertools.chain.from_iterable(found.values()), strict=True):
        ranks.append({weight: rank for rank, weight in enumerate(sorted({0, *level}))})
    return {
        text: [[ranks[level][one[level]] for one in parts if one[level]] for level in range(3)]
        for text, parts in found.items()
    }


if __name__ == "__main__":
    tables = {
        "source": f"From ICU {icu.ICU_VERSION}. Copyright Unicode, Inc.; Unicode License v3.",
        "weights": ranked_weights(),
        "alphabetic_signs": "".join(icu.UnicodeSet(ALPHABETIC_SIGNS)),
    }
    text = json.dumps(tables, separators=(",", ":")).replace("]],", "]],\n")
    TARGET.write_text(text + "\n", "ascii", newline="\n")
