"""The token by which a loopback server tells its own user from the machine's other users.

`ontolink serve` leaves it in a file that only that user can read, where their Python and Java clients find it.
"""

import os
import secrets
from contextlib import suppress
from pathlib import Path

TOKEN_VARIABLE = "ONTOLINK_TOKEN"


def new_token() -> str:
    """Return a token that cannot be guessed, and that fits into a header or a URL as it is."""
    return secrets.token_urlsafe()


def token_file(host: str, port: int) -> Path:
    """Return where the token of the server at this address is kept. The Java client's `AccessToken` agrees."""
    return Path(os.path.expanduser("~"), ".ontolink", "tokens", f"{host.replace(':', '_')}-{port}")  # noqa: PTH111 (Path.home raises where a user has no home)


def save_token(path: Path, token: str) -> None:
    """Write a token that no other user can read."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.touch(mode=0o600, exist_ok=False)
    path.write_text(token, encoding="utf-8")


def find_token(host: str, port: int) -> str | None:
    """Return the token for a loopback address: the one that its server saved, or else `ONTOLINK_TOKEN`."""
    with suppress(OSError):
        return token_file(host, port).read_text(encoding="utf-8")
    return os.environ.get(TOKEN_VARIABLE)
