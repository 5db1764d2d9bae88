"""The `minhwa` command. Each command imports what it needs, so that asking for help stays quick."""

import re
import sys

import typer

from minhwa_lib._util.errors import InputError
from minhwa_lib.cli import book, collection, desk, lab, use

app = typer.Typer(
    help="An executable book that analyses painting collections.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    book.build,
    desk.desk,
    desk.export,
    lab.lab,
    collection.init,
    collection.check,
    book.encode,
    use.predict,
    use.search,
    use.release,
    collection.collect,
):
    app.command()(command)


def one_value_per_option(arguments: list[str]) -> list[str]:
    """Spell `--only a b` and `-p NAME VALUE` as Typer reads them: `--only a --only b` and `-p NAME=VALUE`."""
    spelt: list[str] = []
    for argument in arguments:
        option, value = ["", "", *spelt][-2:]
        if option in ("-p", "--parameter") and "=" not in value:
            spelt[-1] += f"={argument}"
        elif option == "--only" and re.fullmatch(r"\w[\w-]*", argument):
            spelt += ["--only", argument]
        else:
            spelt.append(argument)
    return spelt


def main() -> None:
    try:
        app(one_value_per_option(sys.argv[1:]), prog_name="minhwa")
    except (InputError, OSError) as error:
        typer.echo(error, err=True)
        sys.exit(2)
