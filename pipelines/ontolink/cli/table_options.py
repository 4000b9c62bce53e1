"""The options that name the columns and the sheet of a graph that is a table."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ontolink.formats.graphs.table_file import COLUMN_USES, TableFile

Command = Callable[..., None]


def table_options(parameter: str, prefix: str | None = None) -> Callable[[Command], Command]:
    """Add --PARAMETER-column and --PARAMETER-sheet to a command, which then gets a `TableFile` in place of the path.

    Put it directly above the function. `prefix` replaces "PARAMETER-".
    """
    prefix = f"{parameter}-" if prefix is None else prefix
    whose = f"--{parameter}" if parameter == "kb" else f"the {parameter}"
    columns_key, sheet_key = f"{parameter}_columns", f"{parameter}_sheet"

    def attach(command: Command) -> Command:
        @click.option(
            f"--{prefix}column",
            columns_key,
            multiple=True,
            metavar="USE=HEADING",
            callback=_parse_columns,
            help=f"If {whose} is a table, say what a column holds, as in label=Title. "
            f"USE is one of {', '.join(COLUMN_USES)}. Repeatable.",
        )
        @click.option(
            f"--{prefix}sheet", sheet_key, metavar="NAME", help=f"If {whose} is a workbook, the sheet to read."
        )
        @wraps(command)
        def with_table(*arguments: Any, **options: Any) -> None:
            columns, sheet = options.pop(columns_key), options.pop(sheet_key)
            if columns or sheet:
                if not options[parameter]:
                    raise click.UsageError(f"--{prefix}column and --{prefix}sheet need --{parameter}")
                options[parameter] = TableFile(options[parameter], columns, sheet)
            command(*arguments, **options)

        return with_table

    return attach


def _parse_columns(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for text in given:
        use, _, heading = text.partition("=")
        if use not in COLUMN_USES or not heading:
            raise click.BadParameter(f"{text!r} is not USE=HEADING, with one of the uses {', '.join(COLUMN_USES)}")
        columns.setdefault(use, []).append(heading)
    return columns
