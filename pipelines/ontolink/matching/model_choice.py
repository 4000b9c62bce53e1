"""Which models score a match. It is decided once, and the stages only ask."""

from dataclasses import dataclass, field

from ontolink.data.graph import Graph
from ontolink.data.languages import needs_multilingual
from ontolink.matching.features.meaning import Meanings
from ontolink.service.client import Models
from ontolink.service.name_model import NameModel
from ontolink.service.problem import Problem
from ontolink.service.protocol import Embeddings, EmbedRequest, ScoreRequest, Verdicts


@dataclass(frozen=True)
class ModelChoice:
    """The linker's checkpoint and the name model, as folders; None stands for the shipped one."""

    folder: str | None = None
    name_folder: str | None = None
    is_english: bool = True
    """English names are read by the name model. Any others are read by a multilingual encoder, whose scores a
    checkpoint of its own weighs."""
    _meanings: dict[Models, Meanings] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def for_graphs(
        cls,
        source: Graph,
        target: Graph,
        folder: str | None = None,
        name_folder: str | None = None,
        language: str | None = None,
    ) -> "ModelChoice":
        """Judge the language from the graphs, unless it is given as a tag such as en or de."""
        is_english = language.lower().partition("-")[0] == "en" if language else not needs_multilingual(source, target)
        return cls(folder, name_folder, is_english)

    def meanings(self, server: Models) -> Meanings | None:
        """Return the name model, with the vectors that earlier stages have asked it for; None unless it is English."""
        if not self.is_english:
            return None
        return self._meanings.setdefault(server, Meanings(NameModel(server, self.name_folder)))

    def embed(self, server: Models, texts: list[str]) -> Embeddings:
        """Encode texts with the checkpoint's sentence encoder."""
        return server.embed(EmbedRequest(texts, self.folder, multilingual=not self.is_english))

    def score(self, server: Models, problem: Problem) -> Verdicts:
        """Let the checkpoint weigh a problem's candidates."""
        return server.score(ScoreRequest(problem, "matching", self.folder, multilingual=not self.is_english))


def chosen(model: ModelChoice | str | None, source: Graph, target: Graph) -> ModelChoice:
    """Complete what a stage was given: a choice, a checkpoint's folder, or nothing."""
    return model if isinstance(model, ModelChoice) else ModelChoice.for_graphs(source, target, model)
