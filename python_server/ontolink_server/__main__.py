"""Runs the application under Waitress: `python -m ontolink_server SETTINGS`, with `ServerSettings` as JSON.

`ontolink serve` and private servers start this module.
"""

import logging
import os
import socket
import sys
import threading

import msgspec

from ontolink.base.errors import OntolinkError
from ontolink.base.machine import tune_own_process
from ontolink.service.access_token import TOKEN_VARIABLE, new_token, save_token, token_file
from ontolink.service.protocol import LOG_PREFIX, MAX_REQUEST_BYTES, is_loopback
from ontolink.service.settings import ServerSettings
from ontolink_server.lifetime import AT_END, end_with_parent

# These answer the health route, and refuse work, while all others run or wait.
_SPARE_THREADS = 4
# For callers that keep a connection open between requests.
_IDLE_CONNECTIONS = 100
_BUFFER_BYTES, _PRIVATE_BUFFER_BYTES = 1 << 20, 1 << 27

logger = logging.getLogger("ontolink_server")


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise OntolinkError(f"cannot listen on {host}:{port}: {error.strerror}") from error


def _share_token(token: str, host: str, port: int) -> None:
    """Leave the token where this user's clients look for it, for as long as the server runs."""
    path = token_file(host, port)
    try:
        save_token(path, token)
    except OSError as error:
        logger.warning("%s: cannot write the token (%s); set %s for server and clients", path, error, TOKEN_VARIABLE)
    else:
        AT_END.callback(path.unlink, missing_ok=True)


def _serve(settings: ServerSettings) -> None:
    """Listen first, then load: callers can connect at once, and their first request waits for its model."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(LOG_PREFIX + "%(message)s"))
    for name in ("ontolink", "ontolink_server"):
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(logging.INFO)
        logging.getLogger(name).propagate = False
    listener = _listen(settings.host, settings.port)
    host, port = listener.getsockname()[:2]
    # Other users can read a process's arguments, but not its environment.
    token, loopback = os.environ.get(TOKEN_VARIABLE) or new_token(), is_loopback(host)
    if settings.melt_python_server and not loopback:
        raise OntolinkError("--melt-python-server needs a loopback address")
    if loopback and not settings.private:
        _share_token(token, host, port)
    print(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}", flush=True)

    from ontolink_server.models.service import ModelService

    service = ModelService(settings.device)
    threading.Thread(target=service.preload, args=(settings.preload,), daemon=True).start()

    import waitress

    from ontolink_server.app import create_app
    from ontolink_server.web.admission import RUNNING

    for name, kb in settings.knowledge_bases.items():
        service.hold(name, kb, settings.known.get(name), settings.link_model, settings.matching.name_model)
    app = create_app(
        service,
        settings.matching,
        loopback=loopback,
        token=token,
        allow_urls=settings.allow_urls,
        melt_python_server=settings.melt_python_server,
        queue=settings.queue,
        private=settings.private,
    )
    threads = RUNNING + settings.queue + _SPARE_THREADS
    # Larger messages wait on disk. A private server has only one caller to keep in memory.
    in_memory = _PRIVATE_BUFFER_BYTES if settings.private else _BUFFER_BYTES
    waitress.serve(
        app,
        sockets=[listener],
        threads=threads,
        connection_limit=threads + _IDLE_CONNECTIONS,
        # Reading ahead is how Waitress notices that a caller has left.
        channel_request_lookahead=1,
        max_request_body_size=MAX_REQUEST_BYTES,
        # In pieces of the default 8 kB, a large training request takes minutes to arrive.
        recv_bytes=1 << 20,
        inbuf_overflow=in_memory,
        outbuf_overflow=in_memory,
        _quiet=True,
    )


def main() -> None:
    """Serve until the parent ends."""
    end_with_parent()
    tune_own_process()
    try:
        _serve(msgspec.json.decode(sys.argv[1], type=ServerSettings))
    except OntolinkError as error:
        sys.exit(f"Error: {error}")
    finally:
        AT_END.close()


if __name__ == "__main__":
    main()
