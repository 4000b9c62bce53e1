"""Decides who may do what. docs/server.md has the same rules as a table."""

import secrets
from dataclasses import dataclass
from typing import cast
from urllib.parse import urlsplit

from flask import Flask, current_app, request
from werkzeug.exceptions import Forbidden

from ontolink.service.protocol import is_loopback

_HOW_TO_SEND = "send the server's token as `Authorization: Bearer TOKEN`"


@dataclass(frozen=True)
class Access:
    """What one server allows."""

    loopback: bool
    """Whether it listens on loopback only. Elsewhere a token would travel unencrypted, so none counts there."""
    token: str | None
    private: bool
    """Whether every request needs the token, not only those that name paths."""

    def guard(self, app: Flask) -> None:
        """Apply these rules to an application."""
        app.extensions[__name__] = self
        app.before_request(self._refuse_strangers)

    def _refuse_strangers(self) -> None:
        # A page in the user's browser can reach loopback: from another origin, or under a rebound host name.
        if self.loopback and not is_loopback(urlsplit(f"//{request.host}").hostname):
            raise Forbidden("a loopback server answers only to localhost and loopback addresses")
        is_foreign = request.origin and request.origin.partition("://")[2] != request.host
        # OpenRefine's page calls from another origin, so those routes check origins themselves.
        if is_foreign and request.blueprint != "reconciliation":
            raise Forbidden("requests from other web pages are refused")
        if self.private and not has_token():
            raise Forbidden("this is a private server, which answers only the program that started it")


def _access() -> Access:
    return cast(Access, current_app.extensions[__name__])


def has_token(sent_otherwise: str | None = None) -> bool:
    """Tell whether the request carries the token: in its header, or where a protocol of MELT's has room for it."""
    access = _access()
    if not (access.loopback and access.token):
        return False
    scheme, _, in_header = request.headers.get("Authorization", "").partition(" ")
    offered = [sent_otherwise or "", in_header if scheme.lower() == "bearer" else ""]
    return any(secrets.compare_digest(token.encode(errors="replace"), access.token.encode()) for token in offered)


def require_token(action: str) -> None:
    """Refuse an action, such as "trains", by which a caller reads or writes the server's files."""
    if not _access().loopback:
        raise Forbidden(f"only a loopback server {action}")
    if not has_token():
        raise Forbidden(f"this server {action} only for the user who started it; {_HOW_TO_SEND}")
