"""One run of a command: read the file, compute or verify, then write and print."""

import contextlib
import json
import secrets
import signal
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import pandas as pd

import pycaretfolds as pcf
from pycaretfolds.cli.messages import COLUMNS
from pycaretfolds.cli.options import READING
from pycaretfolds.cli.records import record_of
from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.rbase.times import UNITS_KEY, unit_of

_LARGEST_DRAWN_SEED = 10**6


def given(**arguments: Any) -> dict[str, Any]:
    """Keep what was typed, so that defaults stand once, in the API."""
    return {name: value for name, value in arguments.items() if value not in (None, ())}


@dataclass(frozen=True)
class CommandRun:
    """`options` are the command's shared options, by name."""

    options: dict[str, Any]
    #: Under --verify, what came of R's own reading of FILE: checks, and notes as text.
    _file_findings: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        reads = [self.options.get(name) for name in ("file", "folds", "model")]
        for name in ("output", "plot", "report", "save"):
            target: Path | None = self.options.get(name)
            if (
                target
                and target.exists()
                and any(p and p.exists() and target.samefile(p) for p in reads)
            ):
                raise InputError(
                    f"--{name} would overwrite the input {target}. Choose another name."
                )
        if self.options.get("plot"):
            from pycaretfolds.plots.dispatch import picture_format

            picture_format(self.options["plot"])

    def read(self, *columns: str | None, formula: str | None = None) -> pd.DataFrame:
        """Read FILE for these columns and the formula's. The others draw no complaint.

        A header in another letter case is renamed to what was typed, where only one fits.
        """
        typed = {name for name in (*columns, self.options.get("weights")) if name}
        if formula is not None:
            from pycaretfolds.formula.parser import columns_mentioned

            typed |= columns_mentioned(formula)
        folded = {name.casefold() for name in typed}

        def used(name: str) -> bool:
            return "." in typed or name.casefold() in folded

        reading = given(used=used, **{name: self.options[name] for name in READING})
        if self._verifies:
            from pycaretfolds.cli.file_check import read_beside_r

            data, findings = read_beside_r(self.options["file"], reading)
            self._file_findings.extend(findings)
        else:
            data = pcf.read_table(self.options["file"], **reading)
        for name in sorted(typed - set(data.columns)):
            alike = [other for other in data.columns if other.casefold() == name.casefold()]
            if len(alike) == 1 and alike[0] not in typed:
                data = data.rename(columns={alike[0]: name})
                if unit := unit_of(data, alike[0]):
                    data.attrs[UNITS_KEY][name] = unit
        click.get_current_context().meta[COLUMNS] = set(filter(used, data.columns))
        return data

    @property
    def _verifies(self) -> bool:
        return bool(self.options.get("verify") or self.options.get("report"))

    def complete_rows(
        self, data: pd.DataFrame, formula: str | None, *columns: str | None
    ) -> pd.DataFrame:
        """R's `na.omit`: keep the rows that lack nothing in the formula or these columns."""
        from pycaretfolds.core.missing import no_complete_row
        from pycaretfolds.formula.design import build_design, design_of_columns

        with gathering_warnings():  # the fit gives those that still apply
            design = build_design(formula, data) if formula else design_of_columns(data, None)
        others = data.columns.intersection(
            [name for name in (*columns, self.options["weights"]) if name]
        )
        complete = data[others].notna().all(axis=1).to_numpy()
        kept = data[complete if design.complete is None else complete & design.complete]
        if kept.empty:
            raise no_complete_row(data, [*design.encoder.terms.columns, *others], " of `formula`")
        return kept

    def fitting_arguments(self, n_rows: int) -> dict[str, Any]:
        """Return the arguments that kfoldLM and train share, for a fit to so many rows."""
        options, folds = self.options, None
        stated = given(side=options["side"], base=options["base"])
        if options["folds"] is not None:
            folds = pcf.read_folds(options["folds"], n_rows=n_rows, **stated)
        elif stated:
            raise InputError("--side and --base describe the file in --folds. Give that too.")
        return given(weights=options["weights"], folds=folds, n_jobs=options["jobs"])

    def finish(
        self,
        function: Callable[..., Any],
        *args: Any,
        random: bool = True,
        outcome: pd.Series | None = None,
        **kwargs: Any,
    ) -> None:
        """Call `function`, deliver its result, and exit 1 if R disagrees."""
        options, seed, report = self.options, self.options["seed"], None
        if random:
            if seed is None:
                seed = secrets.randbelow(_LARGEST_DRAWN_SEED)
                click.echo(f"Drew --seed {seed}.", err=True)
            kwargs["seed"] = pcf.Stream(seed, options["sample_kind"])
        with pcf.set_collation(options["collation"]):
            if self._verifies:
                import r_compat
                from pycaretfolds.cli.file_check import with_findings

                report = with_findings(
                    r_compat.verify(function, *args, **kwargs), self._file_findings
                )
                result = report.ours
            else:
                with _dying_on_interrupt(kwargs.get("n_jobs", 1) == 1):
                    result = function(*args, **kwargs)
        self._write(result, report, outcome)
        if options["as_json"]:
            record = {"seed": seed, **record_of(result)}
            record |= {} if report is None else {"verification": report.to_dict()}
            click.echo(json.dumps(record, allow_nan=False))
        else:
            click.echo(result if report is None else f"{result}\n\n{report}")
        if report is not None and not report:
            raise click.exceptions.Exit(1)

    def _write(self, result: Any, report: Any, outcome: pd.Series | None) -> None:
        if self.options.get("output"):
            pcf.write_folds(result, self.options["output"])
        if self.options.get("save"):
            pcf.save_model(result, self.options["save"])
        if self.options["report"]:
            report.save(self.options["report"])
        if self.options["plot"]:
            from pycaretfolds.plots import save_plot

            save_plot(result, self.options["plot"], outcome)


@contextlib.contextmanager
def _dying_on_interrupt(alone: bool) -> Iterator[None]:
    """Python would wait for a long compiled fit to end. With no workers to stop, it need not."""
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL) if alone else None
    try:
        yield
    finally:
        if previous is not None:
            signal.signal(signal.SIGINT, previous)
