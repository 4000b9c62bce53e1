"""Spreads linking over a Ray cluster. Each worker runs a `TextLinker` and a private server, as one process would."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import cycle
from typing import Any, NamedTuple

from ontolink.base.errors import InputError, OntolinkError, ServerError, one_line
from ontolink.data.documents import Document, in_batches
from ontolink.data.graph import Graph
from ontolink.data.selection import Selection
from ontolink.formats.document_files import DocumentSource, read_documents
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.formats.term_tables import KnownSource, read_known
from ontolink.linking.text_linker import TextLinker
from ontolink.service.private_server import PrivateServer

try:
    import ray
except ImportError as missing:
    raise OntolinkError("linking on a cluster needs Ray: install ontolink with the extra [ray]") from missing

_CORES_PER_WORKER = 2
_BATCHES_PER_WORKER = 2
_RETRIES = 3


class LinkerOptions(NamedTuple):
    """The arguments of `ontolink.link` that every worker needs."""

    only: Selection | None
    model: str | None
    name_model: str | None
    threshold: float | None
    runners_up: int


class _Worker:
    def __init__(self, kb: Graph, known: list[Document] | None, options: LinkerOptions) -> None:
        self._kb, self._known, self._options = kb, known, options

    @cached_property
    def _linker(self) -> TextLinker:
        """Ray would take an error in the constructor for the worker's death."""
        only, model, name_model, *_ = self._options
        server = PrivateServer([f"names={name_model or ''}"])
        return TextLinker(self._kb, server, known=self._known, only=only, model=model, name_model=name_model)

    def link(self, batch: list[Document]) -> list[Document]:
        return list(self._linker.link(batch, threshold=self._options.threshold, runners_up=self._options.runners_up))


def link_on_cluster(
    address: str,
    documents: DocumentSource,
    kb: GraphSource,
    known: KnownSource | None,
    options: LinkerOptions,
) -> Iterator[Document]:
    """Yield the linked documents in order. Inputs are read here, so the workers need no shared files."""
    inputs = read_graph(kb), None if known is None else list(read_known(known))
    with _connected(address):
        cluster = ray.cluster_resources()
        gpus = int(cluster.get("GPU", 0))
        cores = min(_CORES_PER_WORKER, int(cluster.get("CPU", 1)))
        remote: Any = ray.remote(_Worker)
        actor = remote.options(num_cpus=cores, num_gpus=min(gpus, 1), max_restarts=-1, max_task_retries=_RETRIES)
        stored = [ray.put(part) for part in inputs]
        workers = [actor.remote(*stored, options) for _ in range(gpus or _free_places(cores))]
        pending: deque[Any] = deque()
        for worker, batch in zip(cycle(workers), in_batches(read_documents(documents))):
            pending.append(worker.link.remote(batch))
            if len(pending) >= _BATCHES_PER_WORKER * len(workers):
                yield from ray.get(pending.popleft())
        while pending:
            yield from ray.get(pending.popleft())


def _free_places(cores: int) -> int:
    """Count the workers that can start now: batches that were dealt to any other would wait for ever."""
    by_node = sum(int(node["Resources"].get("CPU", 0)) // cores for node in ray.nodes() if node["Alive"])
    return max(min(by_node, int(ray.available_resources().get("CPU", 0)) // cores), 1)


@contextmanager
def _connected(address: str) -> Iterator[None]:
    """Use the program's own connection if it has one, and report the workers' errors as if they had happened here."""
    if address == "local":
        raise InputError("ontolink starts no Ray cluster; give the address of a running one, or auto")
    was_connected = ray.is_initialized()
    try:
        if not was_connected:
            ray.init(address, log_to_driver=False, configure_logging=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise ServerError(f"{address}: cannot reach a Ray cluster: {one_line(error)}") from error
    try:
        yield
    except ray.exceptions.RayError as error:
        if isinstance(cause := getattr(error, "cause", None), OntolinkError):
            raise cause from None
        raise ServerError(f"{address}: the Ray cluster failed: {one_line(cause or error)}") from error
    finally:
        if not was_connected:
            ray.shutdown()
