"""Runs the application under Waitress. `ontolink serve` and private servers start this module."""

import argparse
import logging
import socket
import sys
import threading

from ontolink.errors import OntolinkError
from ontolink.protocol import LOG_PREFIX
from ontolink_server.lifetime import end_with_parent

_THREADS = 8


def main() -> None:
    """Listen first, then load: callers can connect at once, and their first request waits for its model."""
    parser = argparse.ArgumentParser(prog="ontolink serve")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--preload", action="append", default=[])
    parser.add_argument("--private", action="store_true")
    for option in ("--kb", "--known", "--link-model"):
        parser.add_argument(option)
    settings = parser.parse_args()
    end_with_parent()
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        sys.exit(f"Error: cannot listen on {settings.host}:{settings.port}: {error.strerror}")
    host, port = listener.getsockname()[:2]
    print(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}", flush=True)

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(LOG_PREFIX + "%(message)s"))
    for name in ("ontolink", "ontolink_server"):
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(logging.INFO)
        logging.getLogger(name).propagate = False

    import waitress

    from ontolink.client import is_loopback
    from ontolink.linking.text_linker import TextLinker
    from ontolink_server.app import MAX_REQUEST_BYTES, create_app
    from ontolink_server.service import ModelService

    service = ModelService()
    preload = settings.preload if settings.private else ["encoder"]
    if settings.kb:
        try:
            service.text_linker = TextLinker(settings.kb, service, known=settings.known, model=settings.link_model)
        except OntolinkError as error:
            sys.exit(f"Error: {error}")
        preload = [f"linking={settings.link_model or ''}"]
    threading.Thread(target=service.preload, args=(preload,), daemon=True).start()
    app = create_app(service, loopback=is_loopback(host))
    waitress.serve(app, sockets=[listener], threads=_THREADS, max_request_body_size=MAX_REQUEST_BYTES, _quiet=True)


if __name__ == "__main__":
    main()
