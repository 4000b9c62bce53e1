"""Chromium and Firefox for the tests of the pages, and the small project that most of them review."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import ontolink
from review_support import ORGANS_ALIGNMENT, ORGANS_SOURCE, ORGANS_TARGET, PATIENCE_MILLISECONDS, Curator
from support import turtle

# Playwright turns off both browsers' background requests. Without name lookup, none that it misses gets anywhere.
CHROMIUM_OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
}
# The panel of downloads would take the keyboard. Without cached pages, Back refills the fields, as a restored tab does.
FIREFOX_BEHAVIOUR = {"browser.download.alwaysOpenPanel": False, "browser.sessionhistory.max_total_viewers": 0}


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on the PATH")


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def chromium(playwright, downloads):
    path = program("chromium", "chromium-browser", "google-chrome")
    with playwright.chromium.launch(executable_path=path, args=CHROMIUM_OFFLINE, downloads_path=downloads) as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(playwright, downloads):
    path = program("firefox-esr", "firefox")
    settings = {"channel": "moz-firefox", "firefox_user_prefs": FIREFOX_OFFLINE | FIREFOX_BEHAVIOUR}
    with playwright.firefox.launch(executable_path=path, downloads_path=downloads, **settings) as browser:
        yield browser


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, tmp_path, downloads):
    """Returns a function that opens an address in a new tab of one fresh profile."""
    errors = []
    with request.getfixturevalue(request.param).new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)

        def open_tab(address):
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error))
            return Curator(page, tmp_path, downloads).open(address)

        yield open_tab
    assert not errors


@pytest.fixture(scope="session")
def organs(tmp_path_factory):
    """The alignment, the source and the target, as files."""
    folder = tmp_path_factory.mktemp("organs")
    contents = {
        "organs.sssom.tsv": ORGANS_ALIGNMENT,
        "mouse.ttl": turtle(ORGANS_SOURCE, "a"),
        "human.ttl": turtle(ORGANS_TARGET, "b"),
    }
    for name, content in contents.items():
        (folder / name).write_text(content, "utf-8")
    return [folder / name for name in contents]


@pytest.fixture(scope="session")
def organs_page(organs, server) -> Path:
    ontolink.write_review(*organs, path := organs[0].with_name("organs.html"), server=server)
    return path
