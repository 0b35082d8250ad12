"""The `skelrec` command: its sub-commands, and how errors become exit statuses."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from skelrec.errors import SkelrecError, UsageError
from skelrec_cli.output import drop_unwritten_output, print_error, print_line

# Each command is the function of its name in this module.
COMMANDS = {
    "classify": "classifying",
    "stream": "streaming",
    "count": "counting",
    "fit": "fitting",
    "embed": "classifying",
    "evaluate": "evaluating",
    "show": "showing",
    "info": "describing",
    "prepare": "preparing",
    "pretrain": "training",
    "probe": "training",
    "plot": "training",
    "export": "exporting",
}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print_line(f"skelrec {version('skelrec')}")
        raise typer.Exit


def _overview(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Print the version."
    ),
) -> None:
    """Recognise human actions from skeleton recordings and live streams.

    Example: skelrec classify examples/wave.skeleton
    """


def build_app(arguments: Sequence[str]) -> typer.Typer:
    """Return the application; building only the command that is asked for saves start-up time."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_overview)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command(name)(getattr(import_module(f"skelrec_cli.{COMMANDS[name]}"), name))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app(arguments)(list(arguments), prog_name="skelrec")
    except SkelrecError as error:
        print_error(error)
        raise SystemExit(2 if isinstance(error, UsageError) else 1) from None
    except OSError as error:  # such as a full disk under Typer's own help
        drop_unwritten_output()
        print_error(error if error.filename else error.strerror or error)
        raise SystemExit(1) from None
    except MemoryError:
        print_error("out of memory")
        raise SystemExit(1) from None
