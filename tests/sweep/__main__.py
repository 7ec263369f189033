"""Run every method on a range of seeds against live R, and count how the cases end."""

import argparse
import collections
import functools
import sys
from pathlib import Path

from support import codec, live
from sweep.cases import SWEPT, draw_case
from sweep.verdicts import FAILURES, VERDICTS, judge


def main():
    parser = argparse.ArgumentParser("python -m sweep", description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, help="the last seed")
    parser.add_argument("--methods", nargs="+", choices=SWEPT, default=SWEPT)
    parser.add_argument("--answers", type=Path, help="a folder that keeps R's answers for reruns")
    options = parser.parse_args()
    if reason := live.why_no_r():
        return reason
    r = functools.partial(_kept_answer, options.answers) if options.answers else live.run_r

    reasons = {verdict: collections.Counter() for verdict in VERDICTS}
    for seed in range(options.first, options.last + 1):
        for method in options.methods:
            case = draw_case(method, seed)
            ending = judge(r, case)
            failed = ending.verdict in FAILURES
            reasons[ending.verdict]["" if failed else ending.reason] += 1
            if failed:
                print(f"{method} {seed}: {ending.verdict}: {ending.reason}\n    {case}", flush=True)
    _print_counts(reasons)
    return int(any(reasons[verdict] for verdict in FAILURES))


def _kept_answer(folder, code, *arguments):
    path = folder / f"{codec.fingerprint(code.split(), arguments)}.json"
    if not path.exists():
        codec.write(path, codec.encode(live.run_r(code, *arguments)))
    return codec.decode(codec.read(path))


def _print_counts(reasons):
    for verdict, counts in reasons.items():
        print(f"{counts.total():6} {verdict}")
        for reason, count in counts.most_common():
            if reason:
                print(f"{count:12} {reason}")
    print(f"{sum(counts.total() for counts in reasons.values()):6} in all")


if __name__ == "__main__":
    sys.exit(main())
