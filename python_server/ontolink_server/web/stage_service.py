"""Matching inside the server, with the operator's defaults: whole, or one stage at a time on stored graphs."""

import logging
import secrets
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from cachetools import LRUCache
from werkzeug.exceptions import NotFound

from ontolink import stages
from ontolink.data.alignment import Alignment, Correspondence
from ontolink.data.graph import Graph
from ontolink.formats.graphs.read import read_graph
from ontolink.matching import presets
from ontolink.matching.api import match, rescore
from ontolink.matching.features.certain import (
    certain_and_doubtful,
    set_aside,
)
from ontolink.matching.model_choice import ModelChoice
from ontolink.matching.presets import find_preset
from ontolink.matching.training.classifier_training import task_examples
from ontolink.matching.training.sampled_tasks import Task, sample_tasks
from ontolink.service.client import Models
from ontolink.service.settings import MatchDefaults
from ontolink.service.stage_protocol import Cell, ExamplesRequest, LabelledPairs, StageReply, StageRequest, StoredGraph
from ontolink_server.web.melt.parameters import own_parameters, selection

logger = logging.getLogger(__name__)

MAX_STORED_GRAPHS = 6


def _extractor(setup: presets.Setup) -> stages.Stage:
    return stages.BestTargetExtractor() if setup.shares_targets else stages.MaxWeightExtractor()


_WITHOUT_GRAPHS = {
    "split": [presets.SPLIT],
    "confidence-filter": [presets.CUT],
    "merge": [presets.MERGE],
    # A caller who asks for this stage by name wants a choice made, even where the default is "many".
    "extract": [presets.Step("Extractor", _extractor)],
}
_WITH_GRAPHS = {
    "recall": [presets.RECALL, presets.CHECK],
    "word-overlap": [presets.WORD_OVERLAP],
    "propose": list(presets.BEYOND_SPELLING),
    "linker": [presets.LINKER, presets.SHARE_TARGETS],
    "classifier": [presets.CLASSIFIER],
    "encoder": [presets.ENCODER],
    "conflict-filter": [presets.CONFLICTS],
}


class Matcher:
    """Runs the library's pipelines against the models of this process, without HTTP in between."""

    def __init__(self, models: Models, defaults: MatchDefaults) -> None:
        self._models = models
        self._defaults = defaults
        self._graphs: LRUCache[str, Graph] = LRUCache(MAX_STORED_GRAPHS)
        self._lock = threading.Lock()

    @cached_property
    def background(self) -> list[Graph]:
        """The operator's background ontologies, read once."""
        return list(map(read_graph, self._defaults.background))

    def match(
        self, source: Graph, target: Graph, given: Alignment, document: Mapping[str, Any], model: str | None = None
    ) -> Alignment:
        """Match two graphs. `document` holds MELT's parameters, which also choose the role of the `given` pairs."""
        own, defaults = own_parameters(document), self._defaults
        preset = own.preset or defaults.preset
        # The operator's model and threshold belong to the operator's preset.
        base = defaults if preset == defaults.preset else MatchDefaults()
        threshold = base.threshold if own.threshold is None else own.threshold
        settings: dict[str, Any] = {
            "cardinality": own.cardinality or defaults.cardinality,
            "preset": preset,
            "model": model or base.model,
            "name_model": defaults.name_model,
            "language": own.language or defaults.language,
        }
        logger.info(
            "Matching with %s, threshold %s, %s input pairs as %s",
            settings,
            find_preset(preset).threshold if threshold is None else threshold,
            len(given),
            own.input_alignment,
        )
        settings |= {"background": self.background, "only": selection(document), "server": self._models}
        if own.input_alignment == "rescore":
            return rescore(source, target, given, **settings)
        # An earlier stage may have paired things that are no entities here, such as owl:Thing.
        settings[own.input_alignment] = given if own.input_alignment == "known" else given.between(source, target)
        return match(source, target, threshold=threshold, broader=own.broader, **settings)

    def store(self, graph: Graph) -> StoredGraph:
        """Keep a graph until it is released, or until newer ones displace it."""
        with self._lock:
            self._graphs[identifier := secrets.token_urlsafe()] = graph
        return StoredGraph(identifier)

    def release(self, request: StoredGraph) -> StoredGraph:
        """Forget a stored graph."""
        with self._lock:
            self._graphs.pop(request.id, None)
        return request

    def _stored(self, identifier: str) -> Graph:
        with self._lock:
            if identifier not in self._graphs:
                raise NotFound("the server holds no such graph; upload it to /v1/graphs")
            return self._graphs[identifier]

    def stage(self, request: StageRequest) -> StageReply:
        """Run one stage. Pairs about things that are no entities of the graphs pass through unchanged."""
        alignment = _from_cells(request.cells)
        if request.stage == "match":
            graphs = self._stored(request.source), self._stored(request.target)
            result = self.match(*graphs, alignment, request.parameters, request.model)
            return StageReply(_to_cells(result), request.set_aside)
        if request.set_aside:
            alignment = set_aside(_from_cells(request.set_aside)).union(alignment)
        own, defaults = own_parameters(request.parameters), self._defaults
        threshold = presets.DEFAULT.threshold if own.threshold is None else own.threshold
        setup = presets.Setup(self._models, ModelChoice(), threshold, own.cardinality or defaults.cardinality)
        if request.stage in _WITHOUT_GRAPHS:
            result = presets.pipeline(_WITHOUT_GRAPHS[request.stage], setup)(Graph([]), Graph([]), alignment)
        else:
            graphs = self._stored(request.source), self._stored(request.target)
            model = ModelChoice.for_graphs(
                *graphs, request.model, defaults.name_model, own.language or defaults.language
            )
            inside = alignment.is_between(*graphs)
            run = presets.pipeline(_WITH_GRAPHS[request.stage], replace(setup, model=model))
            result = run(*graphs, alignment.select(inside)).extended(alignment.select(~inside))
        certain, doubtful = certain_and_doubtful(result)
        return StageReply(_to_cells(doubtful), _to_cells(certain))

    def examples(self, request: ExamplesRequest) -> LabelledPairs:
        """Sample a reference and add negatives, as `train classifier` does."""
        task = Task(self._stored(request.source), self._stored(request.target), _from_cells(request.reference))
        return LabelledPairs(task_examples(*sample_tasks(task, request.fraction, request.seed)))


def _from_cells(cells: list[Cell]) -> Alignment:
    return Alignment(Correspondence(c.source, c.target, c.confidence, c.relation, c.evidence) for c in cells)


def _to_cells(alignment: Alignment) -> list[Cell]:
    return [Cell(c.source, c.target, c.confidence, c.relation, dict(c.evidence)) for c in alignment]
