"""Match ontologies and knowledge graphs, and link text to any knowledge base.

Names are imported on first use, so that `import ontolink` and `ontolink --help` stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ontolink.alignment import Alignment as Alignment
    from ontolink.alignment import Correspondence as Correspondence
    from ontolink.client import Client as Client
    from ontolink.documents import Document as Document
    from ontolink.documents import Mention as Mention
    from ontolink.errors import OntolinkError as OntolinkError
    from ontolink.evaluation import evaluate as evaluate
    from ontolink.formats.alignment_turtle import to_rdflib as to_rdflib
    from ontolink.formats.alignments import read_alignment as read_alignment
    from ontolink.formats.alignments import write_alignment as write_alignment
    from ontolink.formats.documents import read_documents as read_documents
    from ontolink.formats.documents import write_documents as write_documents
    from ontolink.formats.graphs import read_graph as read_graph
    from ontolink.graph import Graph as Graph
    from ontolink.graph import Kind as Kind
    from ontolink.inspection import inspect as inspect
    from ontolink.linking.evaluation import evaluate_links as evaluate_links
    from ontolink.linking.pipeline import link as link
    from ontolink.linking.text_linker import TextLinker as TextLinker
    from ontolink.matching import match as match
    from ontolink.matching import rescore as rescore
    from ontolink.private_server import PrivateServer as PrivateServer
    from ontolink.review.page import write_review as write_review
    from ontolink.selection import Selection as Selection
    from ontolink.settings import ClassifierSettings as ClassifierSettings
    from ontolink.settings import LinkerSettings as LinkerSettings
    from ontolink.training.classifier import train_classifier as train_classifier
    from ontolink.training.linker import Corpus as Corpus
    from ontolink.training.linker import train_linker as train_linker
    from ontolink.training.matcher import train_matcher as train_matcher
    from ontolink.training.tasks import Task as Task

__version__ = "0.1.0"

_MODULES = {
    "Alignment": "alignment",
    "ClassifierSettings": "settings",
    "Client": "client",
    "Corpus": "training.linker",
    "Correspondence": "alignment",
    "Document": "documents",
    "Graph": "graph",
    "Kind": "graph",
    "LinkerSettings": "settings",
    "Mention": "documents",
    "OntolinkError": "errors",
    "PrivateServer": "private_server",
    "Selection": "selection",
    "Task": "training.tasks",
    "TextLinker": "linking.text_linker",
    "evaluate": "evaluation",
    "evaluate_links": "linking.evaluation",
    "inspect": "inspection",
    "link": "linking.pipeline",
    "match": "matching",
    "read_alignment": "formats.alignments",
    "read_documents": "formats.documents",
    "read_graph": "formats.graphs",
    "rescore": "matching",
    "to_rdflib": "formats.alignment_turtle",
    "train_classifier": "training.classifier",
    "train_linker": "training.linker",
    "train_matcher": "training.matcher",
    "write_alignment": "formats.alignments",
    "write_documents": "formats.documents",
    "write_review": "review.page",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'ontolink' has no attribute {name!r}")
    return getattr(import_module(f"ontolink.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
