"""Reviewing an alignment from any tool: on a page that is served, or on one that works offline."""

import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypedDict, Unpack

from ontolink.base.errors import OutputError, ServerError
from ontolink.base.files import Location, check_output, local_path, open_output
from ontolink.data.selection import Selection
from ontolink.formats.alignments.alignment_files import AlignmentSource, read_alignment
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.matching.presets import Preset, find_preset
from ontolink.review.session import ReviewSession
from ontolink.service.private_server import connect, model_location
from ontolink.service.settings import Cardinality

if TYPE_CHECKING:
    from ontolink.service.client import Models


class ReviewOptions(TypedDict, total=False):
    """The options of `ontolink.match` under which the pairs are scored. Give those that you matched with."""

    known: AlignmentSource | None
    background: Location | Sequence[GraphSource]
    cardinality: Cardinality
    threshold: float | None
    only: Selection | None
    language: str | None
    preset: Preset | str
    model: Location | None
    name_model: Location | None
    server: "str | Models | None"


def write_review(
    alignment: AlignmentSource,
    source: GraphSource,
    target: GraphSource,
    output: Location,
    **options: Unpack[ReviewOptions],
) -> int:
    """Write a review page that works offline, and return the number of pairs on it.

    The page starts from the `known` decisions, and keeps further ones in the browser until they are downloaded.
    """
    check_output(path := local_path(output))
    with _session(alignment, source, target, options) as session:
        session.score()
    with open_output(path) as file:
        file.write(session.offline_page())
    return session.pair_count()


def serve_review(
    alignment: AlignmentSource,
    source: GraphSource,
    target: GraphSource,
    decisions: Location,
    *,
    port: int = 0,
    open_browser: bool = True,
    on_ready: Callable[[str], object] = print,
    **options: Unpack[ReviewOptions],
) -> None:
    """Serve a review page on loopback until interrupted, and keep every decision in the SSSOM file `decisions`.

    The file is read at the start if it exists. `on_ready` is given the page's address. Port 0 is any free one.
    """
    from ontolink.review.decisions_file import DecisionsFile, read_decisions
    from ontolink.review.local_server import serve_locally  # Writing a page is spared importing Flask.

    check_output(path := local_path(decisions))
    if path.suffix.lower() != ".tsv":
        raise OutputError(f"{path}: decisions are kept as SSSOM TSV, so the name must end in .tsv")
    earlier = read_decisions(path)
    with _listen(port) as listener, _session(alignment, source, target, options) as session:
        session.score(earlier)
        file = DecisionsFile(path, session.decisions_text)
        session.served_page(file.path.name)  # Made now, so that the address answers at once.
        serve_locally(session, file, listener, open_browser=open_browser, on_ready=on_ready)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise ServerError(f"cannot listen on port {port}: {error.strerror}") from error


@contextmanager
def _session(
    alignment: AlignmentSource, source: GraphSource, target: GraphSource, options: ReviewOptions
) -> Iterator[ReviewSession]:
    """Read the inputs while the model server starts, and keep that server for matching again."""
    folders = model_location(options.get("model")), model_location(options.get("name_model"))
    with connect(options.get("server"), find_preset(options.get("preset", "default")).preload(*folders)) as models:
        given = read_alignment(alignment)
        yield ReviewSession(given, read_graph(source), read_graph(target), {**options, "server": models})
