"""`ontolink serve`."""

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8080, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free port.")
def serve(**settings: object) -> None:
    """Run the model server until it is interrupted.

    It prints its address, and describes its API at /v1/openapi.json.
    """
    from ontolink.private_server import start_module

    arguments = [f"--{name}={value}" for name, value in settings.items() if value is not None]
    with start_module("ontolink_server", arguments, capture=False) as server:
        raise SystemExit(server.wait())
