"""`ontolink inspect`."""

import click

import ontolink
from ontolink.base.files import check_inputs


@click.command()
@click.argument("file")
def inspect(file: str) -> None:
    """Show what ontolink finds in FILE: entities, names, languages, and what it skips."""
    check_inputs(file)
    click.echo(ontolink.inspect(file))
