"""Time every feature beside its real peers, check that the answers agree, and print Markdown.

python tools/with_r.py python benchmarks/run.py [--only TEXT] [--sizes small,large,huge]

It needs Linux, for the memory figures. It exits 1 if an answer differs, whatever the times are.
"""

import argparse
import re
import sys
import warnings

import audits
import classifiers
import commands
import curves
import ensembles
import estimators
import fitted
import growth
import linear
import model_files
import models
import models_from_r
import nets
import numpy as np
import other_splits
import penalised
import preparation
import selection
import splitters
import support_vectors
import tables
import trees
import variations
from measure import Case, Timing, describe_machine, measure

import pycaretfolds
from pycaretfolds.core.tolerances import EXACT
from pycaretfolds.models.registry import METHODS

SECTIONS = {
    "Splitters": splitters,
    "Other packages' splits": other_splits,
    "lm and glm": fitted,
    "kfoldLM": linear,
    "train": models,
    "rpart, gbm and bagging": trees,
    "Forests, discriminants and neighbours": classifiers,
    "Penalised and stepwise regression": penalised,
    "ranger and xgbTree": ensembles,
    "Networks and naive Bayes": nets,
    "scikit-learn estimators": estimators,
    "Support vector machines": support_vectors,
    "One change to a call of train": variations,
    "Preprocessing and metrics": preparation,
    "Feature selection and small functions": selection,
    "ROC curves": curves,
    "Model files": model_files,
    "Reading files": tables,
    "Models that R saved": models_from_r,
    "Command line, whole process": commands,
    "Auditing a script": audits,
}
METHODS_HEAD = f"""
| Method | First call | Later | On {growth.COLUMNS} columns | 10x the rows | 10x the columns |
|---|---|---|---|---|---|"""


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def size(case: Case, timing: Timing) -> str:
    return (
        f", {timing.extra_bytes / 1e6:,.0f} MB"
        if case.in_process and timing.extra_bytes > 5e6
        else ""
    )


def row(case: Case) -> tuple[str, bool]:
    """Return a case's line of the table, and whether all its answers agree."""
    timings = {
        name: measure(call, always_warm=name == "ours") for name, call in case.build().items()
    }
    ours, cells, agreed = timings.pop("ours"), [], True
    for name, peer in timings.items():
        ratio, notes = peer.seconds / ours.seconds, ""
        if name in case.targets:
            notes = f", target {case.targets[name]}x" + " **missed**" * (ratio < case.targets[name])
        if peer.answer is not None:
            same = np.allclose(np.ravel(ours.answer), np.ravel(peer.answer), EXACT, EXACT)
            notes, agreed = notes + ("" if same else ", **ANSWER DIFFERS**"), agreed and same
        mark = "" if peer.answer is None else " ="
        details = f"{duration(peer.seconds)}{size(case, peer)}{notes}"
        cells.append(f"{name}{mark} **{ratio:.3g}x** ({details})")
    return (
        f"| {case.name} | {duration(ours.seconds)}{size(case, ours)} | {'; '.join(cells)} |",
        agreed,
    )


def method_row(method: str) -> str:
    """Return a method's first calls, and how its time and memory grow."""
    rows, (usual, *larger) = growth.timings(method)
    cells = [
        *map(duration, commands.first_calls(method)),
        f"{rows:,} rows: {duration(usual.seconds)}, {usual.extra_bytes / 1e6:,.0f} MB",
        *(f"{t.seconds / usual.seconds:.3g}x, {t.extra_bytes / 1e6:,.0f} MB" for t in larger),
    ]
    return f"| `{method}` | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern to find in a row's 'section: name'")
    parser.add_argument("--sizes", default="small,large,huge")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(*describe_machine(), sep="\n")
    # Small jobs are interpreted until the loops have done enough work, so one large job goes first.
    pycaretfolds.createFolds(range(10**6))
    all_agree = True
    print("\n| Work | Ours | Speed-up over each peer |\n|---|---|---|")
    for title, section in SECTIONS.items():
        chosen = [
            case
            for case in section.cases()
            if case.size in arguments.sizes and re.search(arguments.only, f"{title}: {case.name}")
        ]
        if chosen:
            print(f"| **{title}** | | |")
        for case in chosen:
            line, agreed = row(case)
            all_agree &= agreed
            print(line, flush=True)
    if methods := [name for name in METHODS if re.search(arguments.only, f"Each method: {name}")]:
        print(METHODS_HEAD)
        for method in methods:
            print(method_row(method), flush=True)
    sys.exit(0 if all_agree else 1)


if __name__ == "__main__":
    main()
