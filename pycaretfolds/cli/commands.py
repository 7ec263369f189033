"""The commands. Each imports what it needs when it runs, so that --help is instant."""

import json
from pathlib import Path
from typing import Any

import click

import pycaretfolds as pcf
from pycaretfolds.cli import options
from pycaretfolds.core.errors import InputError

# Each scheme's function, and the options it takes, by the function's names for them.
_SCHEMES = {
    "kfold": ("createFolds", {"k": "k", "return_train": "returnTrain"}),
    "repeated": ("createMultiFolds", {"k": "k", "times": "times"}),
    "partition": ("createDataPartition", {"times": "times", "p": "p"}),
    "bootstrap": ("createResample", {"times": "times"}),
    "group": ("groupKFold", {"k": "k"}),
    "timeslice": (
        "createTimeSlices",
        {
            "initial_window": "initialWindow",
            "horizon": "horizon",
            "growing": "fixedWindow",
            "skip_windows": "skip",
        },
    ),
}
_SCHEME_OPTIONS = {name for _, names in _SCHEMES.values() for name in names}


def _scheme_arguments(scheme: str, typed: dict[str, Any]) -> dict[str, Any]:
    names = _SCHEMES[scheme][1]
    return {
        names[name]: not value if name == "growing" else value
        for name, value in typed.items()
        if name in names and value is not None
    }


@click.command()
@click.option("--y", metavar="COLUMN", help="The outcome to balance on, or the groups.")
@click.option("--scheme", type=click.Choice(list(_SCHEMES)), default="kfold", show_default=True)
@click.option("--k", type=int, help="Folds.  [default: 10, or the number of groups]")
@click.option("--times", type=int, help="Repeats, partitions or bootstrap samples.")
@click.option("--p", type=float, help="A partition's share of training rows.  [default: 0.5]")
@click.option("--return-train", is_flag=True, default=None, help="List each fold's training rows.")
@options.slices
@options.output_file("--output", (".rds", ".csv"), "Save the folds for R, counting from 1")
@options.common
def folds(y: str | None, scheme: str, **typed: Any) -> None:
    """Split the rows of FILE as caret does."""
    from pycaretfolds.cli.session import CommandRun
    from pycaretfolds.core.tables import column_named

    function, accepted = _SCHEMES[scheme]
    for name in sorted(_SCHEME_OPTIONS - set(accepted)):
        if typed[name] is not None:
            raise InputError(f"--{name.replace('_', '-')} does not apply to --scheme {scheme}.")
    if y is None and scheme not in ("bootstrap", "timeslice"):
        raise InputError(f"--scheme {scheme} needs --y, the column to split on.")
    if scheme == "timeslice" and typed["initial_window"] is None:
        raise InputError("--scheme timeslice needs --initial-window, the rows in the first window.")
    run = CommandRun(typed)
    data = run.read(y)
    outcome = None if y is None else column_named(data, y, "--y")
    run.finish(
        getattr(pcf, function),
        range(len(data)) if outcome is None else outcome,
        random=scheme != "timeslice",
        outcome=outcome,
        **_scheme_arguments(scheme, typed),
    )


@click.command("kfold-lm")
@click.option("--formula", help="An R formula. By default, the first column on the rest.")
@click.option("--k", type=int, help="Folds.  [default: 10]")
@click.option("--strata", metavar="COLUMN", help="Balance the folds on this, not the response.")
@click.option("--repeats", type=int, help="Repeats of the k folds.  [default: 1]")
@click.option("--engine", type=click.Choice(["auto", "statsmodels"]), help="Refit every fold?")
@click.option(
    "--na-action",
    type=click.Choice(["na.pass", "na.omit", "na.fail"]),
    default="na.pass",
    show_default=True,
    help="Rows with a gap: keep their fold but skip them, drop them before splitting, or stop.",
)
@options.fitting
@options.common
def kfold_lm(formula: str | None, strata: str | None, na_action: str, **typed: Any) -> None:
    """Cross-validate a linear model on FILE."""
    from pycaretfolds.cli.session import CommandRun, given

    run = CommandRun(typed)
    data = run.read(strata, formula=formula or "~ .")
    if na_action != "na.pass":
        complete = run.complete_rows(data, formula, strata)
        if na_action == "na.fail" and len(complete) < len(data):
            count = f"{len(data) - len(complete)} of {len(data)}"
            raise InputError(f"Values are missing in {count} rows. Drop those rows first.")
        data = complete
    own = given(
        formula=formula, strata=strata, **{name: typed[name] for name in ("k", "repeats", "engine")}
    )
    run.finish(pcf.kfoldLM, data, **own, **run.fitting_arguments(len(data)))


def _assignments(context: click.Context, option: click.Parameter, texts: list[str]) -> Any:
    values = {}
    for text in texts:
        name, equals, listed = text.partition("=")
        if not equals or not listed or name in values:
            raise click.BadParameter(f"write each name once, as NAME=VALUE, not {text!r}.")
        values[name] = [_literal(word.strip()) for word in listed.split(",")]
    return values


def _literal(word: str) -> Any:
    for kind in (int, float):
        try:
            return kind(word)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(word.lower(), word)


@click.command()
@click.option("--formula", required=True, help="An R formula.")
@click.option("--method", default="rf", show_default=True, help="The model, by caret's name.")
@click.option("--resampling", default="boot", show_default=True, help="trainControl's method.")
@click.option("--number", type=int, help="Folds or resamples.")
@click.option("--repeats", type=int, help="Repeats of repeatedcv.")
@click.option("--p", type=float, help="LGOCV's share of training rows.  [default: 0.75]")
@options.slices
@click.option("--preprocess", metavar="STEP,...", help="For example center,scale.")
@click.option("--tune-length", type=int, help="Values per parameter.  [default: 3]")
@click.option(
    "--grid",
    multiple=True,
    callback=_assignments,
    metavar="NAME=A,B",
    help="Values to try. Repeatable.",
)
@click.option(
    "--option",
    multiple=True,
    callback=_assignments,
    metavar="NAME=A",
    help="The method's own, as in ntree=99. Repeatable.",
)
@click.option("--metric", help="The score to choose by.")
@click.option(
    "--summary",
    type=click.Choice(["twoClassSummary", "prSummary", "multiClassSummary", "mnLogLoss"]),
    help="For ROC, precision and recall, statistics by class, or logLoss.",
)
@click.option("--selection", help="best, oneSE or tolerance.")
@click.option("--sampling", help="Balance classes in each resample: up or down.")
@click.option("--pooled", is_flag=True, help="Score all held-out predictions at once.")
@click.option("--na-action", help="na.fail, na.omit or na.pass.")
@options.output_file("--save", (".pcf",), "Save the model, for predict")
@options.fitting
@options.common
def train(formula: str, method: str, **typed: Any) -> None:
    """Tune a model on FILE as caret's train does."""
    from pycaretfolds.cli.session import CommandRun, given
    from pycaretfolds.training.train.grid import reject_unknown_options

    extras = {
        name.replace(".", "_"): values[0] if len(values) == 1 else values
        for name, values in typed["option"].items()
    }
    try:
        reject_unknown_options(method, extras)
    except TypeError as error:
        raise InputError(f"--option: {error}") from error
    run = CommandRun(typed)
    control = pcf.trainControl(
        typed["resampling"],
        **given(
            number=typed["number"],
            repeats=typed["repeats"],
            p=typed["p"],
            summaryFunction=typed["summary"] and getattr(pcf, typed["summary"]),
            selectionFunction=typed["selection"],
            sampling=typed["sampling"],
        ),
        **_scheme_arguments("timeslice", typed),
        classProbs=typed["summary"] is not None,
        pooled=typed["pooled"],
    )
    data = run.read(formula=formula)
    own = given(
        preProcess=typed["preprocess"]
        and [step.strip() for step in typed["preprocess"].split(",")],
        tuneLength=typed["tune_length"],
        tuneGrid=typed["grid"] or None,
        metric=typed["metric"],
        na_action=typed["na_action"],
    )
    counts_fewer = typed["folds"] is not None and typed["na_action"] == "na.omit"
    n_rows = len(run.complete_rows(data, formula) if counts_fewer else data)
    run.finish(
        pcf.train,
        formula,
        data,
        method,
        trControl=control,
        **own,
        **extras,
        **run.fitting_arguments(n_rows),
    )


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--type",
    type=click.Choice(["raw", "prob"]),
    default="raw",
    show_default=True,
    help="Numbers or classes, or each class's probability.",
)
@options.output_file("--output", (".csv",), "Write the rows here, instead of printing them")
@click.option("--seed", type=int, default=1, show_default=True, help="For breaking tied votes.")
@options.reading
def predict(**typed: Any) -> None:
    """Add MODEL's predictions to the rows of FILE, as CSV.

    MODEL is from train --save, save_model, or R's saveRDS.
    """
    from pycaretfolds.cli.new_rows import read_new_rows, write_beside
    from pycaretfolds.cli.predictions import predictions, read_model
    from pycaretfolds.saved.inputs import inputs_of

    model = read_model(typed["model"])
    cells, new = read_new_rows(typed, inputs_of(model))
    pcf.set_seed(typed["seed"])
    write_beside(cells, predictions(model, new, typed["type"] == "prob"), typed["output"])


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def doctor(as_json: bool) -> None:
    """Show the R, caret and rpy2 that --verify would use. Exits 1 if one is missing."""
    import r_compat

    findings = r_compat.doctor()
    click.echo(json.dumps(findings.to_dict()) if as_json else findings)
    if not findings:
        raise click.exceptions.Exit(1)
