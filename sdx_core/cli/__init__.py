"""The `sdx` command. Each subcommand is a module that imports its heavy libraries only when run."""

import atexit
import gc
import glob
import io
import os
import sys

import typer

from sdx_core.cli.build import build
from sdx_core.cli.differential import differential
from sdx_core.cli.read import read
from sdx_core.cli.report import report
from sdx_core.cli.score import score
from sdx_core.cli.serve import serve
from sdx_core.cli.validate import validate
from sdx_core.cli.verify import verify
from sdx_core.errors import SdxError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(serve)
app.command()(build)
app.command()(validate)
app.command()(report)
app.command()(verify)
app.command()(score)
app.command()(read)
app.command()(differential)


@app.callback()
def sdx() -> None:
    """Expression-based decision support for sarcoma diagnosis. For research use."""


def expand(arguments: list[str]) -> list[str]:
    """~, * and ?, which Windows leaves to the program.

    Typer would take brackets for a pattern too, and open case1.tsv when asked for case[1].tsv.
    """
    expanded = []
    for argument in map(os.path.expanduser, arguments):
        wild = "*" in argument or "?" in argument
        matches = glob.glob(argument.replace("[", "[[]"), recursive=True) if wild else []  # noqa: PTH207
        expanded += sorted(matches) or [argument]
    return expanded


def main() -> None:
    # A fifth of a short command goes on searching freshly imported libraries for garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Windows gives a pipe or a file a code page that lacks some names' letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(expand(sys.argv[1:]) if os.name == "nt" else None)
    except SdxError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
