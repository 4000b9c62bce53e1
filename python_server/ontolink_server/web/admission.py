"""Bounds the work that the server takes on."""

import threading
from collections.abc import Callable
from contextlib import ExitStack

from flask import Flask, Response, g, request
from werkzeug.exceptions import BadRequest, ServiceUnavailable

RUNNING = 4
"""How many requests are worked on at once. More than one, so that a long match does not hold up short requests."""

_RETRY_SECONDS = 5


def limit_work(app: Flask, queue: int) -> None:
    """Let `queue` POST requests wait for their turn, and refuse any more. Other requests never wait."""
    places, turns = threading.Semaphore(RUNNING + queue), threading.Semaphore(RUNNING)

    @app.before_request
    def wait_for_turn() -> None:
        if request.method != "POST":
            return
        if not places.acquire(blocking=False):
            raise ServiceUnavailable(
                f"the server is busy: {RUNNING} requests are running and {queue} are waiting; try again later",
                retry_after=_RETRY_SECONDS,
            )
        g.held = ExitStack()
        g.held.callback(places.release)
        g.held.enter_context(turns)
        stop_if_caller_left()

    @app.after_request
    def hold_while_streaming(response: Response) -> Response:
        if response.is_streamed and "held" in g:
            response.call_on_close(g.pop("held").close)
        return response

    @app.teardown_request
    def give_way(_error: BaseException | None) -> None:
        g.pop("held", ExitStack()).close()


def stop_if_caller_left() -> None:
    """End a request whose answer nobody would read."""
    has_left: Callable[[], bool] = request.environ.get("waitress.client_disconnected", bool)
    if has_left():
        raise BadRequest("the caller closed the connection")
