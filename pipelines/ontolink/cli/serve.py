"""`ontolink serve`."""

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8080, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free port.")
@click.option("--kb", metavar="FILE", help="Hold this knowledge base, so that callers of /v1/link send only text.")
@click.option("--known", metavar="DOCUMENTS", help="Annotated documents for that knowledge base.")
@click.option("--link-model", metavar="DIR", help="The model folder to link with.")
def serve(**settings: object) -> None:
    """Run the model server until it is interrupted.

    It prints its address, and describes its API at /v1/openapi.json.
    """
    from ontolink.private_server import start_module

    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items() if value is not None]
    with start_module("ontolink_server", arguments, capture=False) as server:
        raise SystemExit(server.wait())
