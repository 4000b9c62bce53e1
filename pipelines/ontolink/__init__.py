"""Match ontologies and knowledge graphs, and link text to any knowledge base.

Names are imported on first use, so that `import ontolink` and `ontolink --help` stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ontolink.alignment import Alignment as Alignment
    from ontolink.alignment import Correspondence as Correspondence
    from ontolink.client import Client as Client
    from ontolink.errors import OntolinkError as OntolinkError
    from ontolink.evaluation import evaluate as evaluate
    from ontolink.formats.alignments import read_alignment as read_alignment
    from ontolink.formats.alignments import write_alignment as write_alignment
    from ontolink.formats.graphs import read_graph as read_graph
    from ontolink.graph import Graph as Graph
    from ontolink.matching import match as match
    from ontolink.private_server import PrivateServer as PrivateServer

__version__ = "0.1.0"

_MODULES = {
    "Alignment": "alignment",
    "Client": "client",
    "Correspondence": "alignment",
    "Graph": "graph",
    "OntolinkError": "errors",
    "PrivateServer": "private_server",
    "evaluate": "evaluation",
    "match": "matching",
    "read_alignment": "formats.alignments",
    "read_graph": "formats.graphs",
    "write_alignment": "formats.alignments",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'ontolink' has no attribute {name!r}")
    return getattr(import_module(f"ontolink.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
