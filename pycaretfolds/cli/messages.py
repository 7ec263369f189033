"""The library's messages, reworded to name the command's options and not Python's arguments."""

import re
from collections.abc import Collection

import click

#: Under this key, a click context's `meta` has the names of the columns that were read.
COLUMNS = "pycaretfolds.columns"

#: Arguments whose option is not just their name with dashes.
_OPTIONS = {
    "data": "FILE",
    "x": "FILE",
    "newdata": "FILE",
    "n_jobs": "--jobs",
    "tuneGrid": "--grid",
    "tuneLength": "--tune-length",
    "preProcess": "--preprocess",
    "selectionFunction": "--selection",
    "summaryFunction": "--summary",
    "initialWindow": "--initial-window",
    "returnTrain": "--return-train",
}
#: Advice that is Python code, and what to do instead on the command line.
_ADVICE = {
    r"`(--[\w-]+)`": r"\1",
    r"turn `header` off": "add --no-header",
    r"`n_rows` must be (\d+), as the file states, or left out, but it is (\d+)": (
        r"Its folds are for \1 rows, but \2 rows of FILE are in use"
    ),
    r'(convert (it )?with|use) \.astype\("category"\)': "name the column in --text",
    r'Convert it: \.astype\("category"\) for classes.*': "For classes, name the column in --text.",
    r"convert it with \.astype\(float\)": "leave it out of --text",
    r"Drop it first: \w*\.cat\.remove_unused_categories\(\)": "To drop it, use --text",
    r'train\(\.\.\., method="glm"\)': "the train command with --method glm",
    r"Use createTimeSlices": "Use --scheme timeslice",
    r'folds\.showing\("test"\)': "leave out --return-train",
    r"trainControl\(pooled=True\)": "--pooled",
    r"Add classProbs=True": "Add --summary",
    r"Use classProbs=False, or pass .*": "Leave out --summary.",
    r"Use kfoldLM": "Use kfold-lm",
    r'method="(none|timeslice)"': r"--resampling \1",
    r"""ignored by method=['"](\w+)['"]""": r"ignored by --resampling \1",
    r'tuneGrid=\{"(\w+)": \[?(\w+)\]?\}': r"--grid \1=\2",
}
_ASSIGNMENT = re.compile(r'\b(\w+)=("[\w.]+"|\["[\w", ]+"\])')
_DROPNA = r"Drop those rows first(: data\.dropna\(.*?\]\))?\."


def in_options(message: str, command: click.Command, columns: Collection[str]) -> str:
    """Reword a message for `command`. The names of `columns` are left as they are."""
    flags = {"FILE", *(flag for parameter in command.params for flag in parameter.opts)}

    def option(name: str) -> str | None:
        flag = _OPTIONS.get(name, f"--{name.replace('_', '-')}")
        return flag if flag in flags else None

    def named(match: re.Match[str]) -> str:
        return match[0] if match[1] in columns else option(match[1]) or match[0]

    def assigned(match: re.Match[str]) -> str:
        name, value = match[1], ",".join(re.findall(r"[\w.]+", match[2]))
        if flag := option(name):
            return f"{flag} {value}"
        return f"--option {name}={value}" if name == "family" else match[0]

    if "--na-action" in flags:
        message = re.sub(_DROPNA, "Add --na-action na.omit to drop those rows.", message)
    message = re.sub(_DROPNA, "Delete those rows from the file.", message)
    for pattern, advice in _ADVICE.items():
        message = re.sub(pattern, advice, message)
    message = _ASSIGNMENT.sub(assigned, message)
    return re.sub(r"`(\w+)`", named, message)
