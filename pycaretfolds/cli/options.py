"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

READING = ("sep", "decimal", "encoding", "table", "text", "na", "dates", "header", "skip", "nrows")


def _together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def output_file(flag: str, endings: tuple[str, ...], purpose: str) -> Callable[[F], F]:
    """An option for a file to write, checked before any work is done."""

    def check(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
        if path is not None and path.suffix.lower() not in endings:
            raise click.BadParameter(f"it must end in {' or '.join(endings)}.")
        if path is not None and not path.parent.is_dir():
            raise click.BadParameter(f"there is no folder {path.parent}.")
        return path

    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option(flag, type=kind, callback=check, help=f"{purpose} ({', '.join(endings)}).")


reading = _together(
    click.option("--sep", help="FILE's separator. By default it is detected."),
    click.option("--decimal", help="FILE's decimal mark, where it is unclear."),
    click.option("--encoding", help="FILE's encoding. By default UTF-8."),
    click.option("--table", help="The sheet or R object to read."),
    click.option("--text", multiple=True, help="A column to read as labels. Repeatable."),
    click.option("--na", multiple=True, help="A cell that means missing. Repeatable."),
    click.option("--dates", help="The order within dates: dmy, mdy or ymd."),
    click.option("--header/--no-header", default=None, help="Whether FILE has column names."),
    click.option("--skip", type=click.IntRange(0), help="Lines above the header."),
    click.option("--nrows", type=int, help="Rows to read."),
)

common = _together(
    click.argument("file", type=click.Path(path_type=Path)),
    click.option("--seed", type=int, help="R's set.seed. By default one is drawn, and shown."),
    click.option(
        "--sample-kind",
        type=click.Choice(["Rejection", "Rounding"], case_sensitive=False),
        default="Rejection",
        help="Rounding gives the samples of R 3.5 and older.",
    ),
    click.option("--collation", default="ICU", help="Text order: ICU, C, or a locale like sv_SE."),
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
    output_file("--plot", (".png", ".svg", ".pdf"), "Draw the result"),
    click.option("--verify", is_flag=True, help="Compare with real R. A mismatch exits 1."),
    output_file("--report", (".html", ".json"), "Verify, and save the report"),
    reading,
)

slices = _together(
    click.option("--initial-window", type=int, help="Time slices: rows in the first window."),
    click.option("--horizon", type=int, help="Time slices: rows to test on.  [default: 1]"),
    click.option("--growing", is_flag=True, default=None, help="Time slices: keep the first row."),
    click.option(
        "--skip-windows", type=click.IntRange(0), help="Time slices: windows to pass over."
    ),
)

fitting = _together(
    click.option("--weights", metavar="COLUMN", help="Case weights."),
    click.option("--folds", type=click.Path(path_type=Path), help="Use the folds in this file."),
    click.option("--side", help="Which rows --folds lists, if it does not say: train or test."),
    click.option("--base", type=int, help="The first row's number in --folds, if it does not say."),
    click.option("--jobs", type=int, help="Worker processes; -1 for one per core."),
)
