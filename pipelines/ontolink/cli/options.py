"""Options that several verbs share."""

import logging

import click


def _set_quiet(_context: click.Context, _parameter: click.Parameter, quiet: bool) -> None:
    if quiet:
        logging.getLogger("ontolink").setLevel(logging.WARNING)


quiet = click.option("-q", "--quiet", is_flag=True, expose_value=False, callback=_set_quiet, help="Print no summary.")
server = click.option("--server", metavar="URL", help="Use a running `ontolink serve`, not a private server.")
