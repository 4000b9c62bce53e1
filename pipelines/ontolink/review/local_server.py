"""Serves one review on loopback, to the user who started it."""

import logging
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable

from flask import Flask, redirect
from waitress.server import create_server
from werkzeug import Response
from werkzeug.exceptions import NotFound

from ontolink.review.decisions_file import DecisionsFile
from ontolink.review.routes import review_routes
from ontolink.review.session import ReviewSession

# Waitress would put a larger body in a temporary file, and a full disk would then be no error that the page can show.
_BYTES_IN_MEMORY = 1 << 30


def serve_locally(
    session: ReviewSession,
    file: DecisionsFile,
    listener: socket.socket,
    *,
    open_browser: bool,
    on_ready: Callable[[str], object],
) -> None:
    """Serve until interrupted. The address holds a secret, which other users and other web pages cannot guess."""
    secret, ticket = secrets.token_urlsafe(), secrets.token_urlsafe()
    unused_tickets = {ticket: True}

    def find_session(offered: str) -> ReviewSession:
        if not secrets.compare_digest(offered.encode(), secret.encode()):
            raise NotFound("this address is not that of the running review; open the one that ontolink printed")
        return session

    app = Flask(__name__, static_folder=None)
    app.register_blueprint(review_routes(find_session, file))

    # Other users can read a browser's command line, so the address that goes there works only once.
    @app.get("/open/<offered>")
    def open_once(offered: str) -> Response:
        if not unused_tickets.pop(offered, False):
            raise NotFound("This address works only once. Open the one that ontolink printed.")
        return redirect(f"/reviews/{secret}/")

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(app, sockets=[listener], inbuf_overflow=_BYTES_IN_MEMORY, outbuf_overflow=_BYTES_IN_MEMORY)
    origin = "http://{}:{}".format(*listener.getsockname())
    on_ready(f"{origin}/reviews/{secret}/")
    if open_browser:
        # A browser that runs in the terminal would not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[f"{origin}/open/{ticket}"], daemon=True).start()
    server.run()
