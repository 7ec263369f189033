"""The entry point, which turns errors and warnings into plain messages."""

import io
import sys
import warnings
from typing import Any

import click

from pycaretfolds.cli import audit, commands, messages
from pycaretfolds.core.errors import InputError, MissingExtraError
from pycaretfolds.core.version import __version__
from r_compat.errors import RError, RUnavailableError

_INTERRUPTED = 130


class _Refusal(click.ClickException):
    exit_code = 2


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        def reworded(message: object) -> str:
            command = self.commands[str(ctx.invoked_subcommand)]
            return messages.in_options(str(message), command, ctx.meta.get(messages.COLUMNS, ()))

        def show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
            click.echo(f"Warning: {reworded(message)}", err=True)

        try:
            with warnings.catch_warnings():
                warnings.showwarning = show_warning
                return super().invoke(ctx)
        except InputError as error:
            raise _Refusal(reworded(error)) from error
        except (MissingExtraError, RUnavailableError) as error:
            raise _Refusal(str(error)) from error
        except RError as error:
            raise _Refusal(f"R stopped: {error}") from error
        except MemoryError as error:
            raise _Refusal(f"There is not enough memory. {error}") from error
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)


@click.group(
    "pycaretfolds",
    cls=_Program,
    commands=[
        commands.folds,
        commands.kfold_lm,
        commands.train,
        commands.predict,
        audit.audit,
        commands.doctor,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def main() -> None:
    """caret's cross-validation, seed for seed equal to R.

    Exits 0 on success, 1 if --verify finds a mismatch, and 2 on bad input.
    """
    # Redirected on Windows, output would be in a code page that lacks most scripts.
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
