"""The `audit` command."""

import functools
import json
import signal
import sys
from pathlib import Path

import click

from pycaretfolds.cli import options


@click.command()
@click.argument("script", type=click.Path(path_type=Path))
@click.argument("args", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@options.output_file("--report", (".html", ".json"), "Save the report")
@click.option(
    "--tests",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write pytest tests that need no R. They hold the script's data.",
)
def audit(
    script: Path, args: tuple[str, ...], as_json: bool, report: Path | None, tests: Path | None
) -> None:
    """Run SCRIPT in R, and check each of its calls against pycaretfolds.

    This runs the script, as Rscript would, so audit only what you would run. ARGS are its own;
    put -- before any that begin with a dash. Exits 0 only if it has such calls and all match.
    """
    import r_compat

    for name in ("SIGTERM", "SIGHUP"):  # so that these stop R too
        if signal.getsignal(number := getattr(signal, name, signal.SIGTERM)) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
            restore = functools.partial(signal.signal, number, signal.SIG_DFL)
            click.get_current_context().call_on_close(restore)
    if script.is_file():
        click.echo(f"Running {script} in R, as Rscript would.", err=True)
    shown = sys.stderr if as_json else sys.stdout
    result = r_compat.audit(script, args, tests=tests, stdout=shown, stderr=sys.stderr)
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        click.echo(f"\n{result}" if result.stdout else result)
    if report is not None:
        result.save(report)
    if tests is not None:
        click.echo(
            f"Wrote tests to {tests}. They hold the script's data, so mind who sees them.",
            err=True,
        )
    if not result:
        raise click.exceptions.Exit(1)
