"""Run one case on both sides, and say how it ended."""

import re
import traceback
from dataclasses import dataclass

from sweep.gaps import find_gaps
from sweep.in_python import ask_python
from sweep.in_r import ask_r
from sweep.rules import ANSWERED, BOTH_STOP, JUNK, LISTED, RULES, VALID, Evidence

MATCHED, CRASH, MISMATCH = "matched", "crash", "unexplained mismatch"
#: A case with several gaps ends as the last of their verdicts.
VERDICTS = (MATCHED, BOTH_STOP, ANSWERED, JUNK, VALID, LISTED, MISMATCH, CRASH)
FAILURES = (MISMATCH, CRASH)
# `train` reports an exception inside a fit by its type, and goes on.
_CAUGHT_EXCEPTION = re.compile(r"\b[A-Z]\w+(Error|Warning): ")


@dataclass(frozen=True)
class Ending:
    """`reason` is a rule's name, or what went wrong."""

    verdict: str
    reason: str = ""


def judge(r, case):
    theirs = ask_r(r, case)
    try:
        ours = ask_python(case)
    except Exception:
        return Ending(CRASH, traceback.format_exc())
    return compare(case, ours, theirs)


def compare(case, ours, theirs):
    failed_fits = ours.get("failures", {}).get("error", [])
    for message in (*ours["errors"].values(), *failed_fits):
        if _CAUGHT_EXCEPTION.search(message):
            return Ending(CRASH, message)
    endings = [Ending(BOTH_STOP if "train" in ours["errors"] else MATCHED)]
    for gap in find_gaps(case, ours, theirs):
        seen = Evidence(case, gap, ours, theirs)
        rule = next((rule for rule in RULES if rule.covers(seen)), None)
        endings.append(Ending(rule.verdict, rule.name) if rule else Ending(MISMATCH, str(gap)))
    return max(endings, key=lambda ending: VERDICTS.index(ending.verdict))
