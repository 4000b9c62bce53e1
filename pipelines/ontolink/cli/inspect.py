"""`ontolink inspect`."""

import click

import ontolink
from ontolink.base.files import Location, check_inputs
from ontolink.cli.table_options import table_options


@click.command(short_help="Show how an ontology or table is read.")
@click.argument("file")
@table_options("file", prefix="")
def inspect(file: Location) -> None:
    """Show what ontolink finds in FILE: entities, names, languages, each column's use, and what it skips or guesses."""
    check_inputs(file)
    click.echo(ontolink.inspect(file))
