"""Matching inside the server, with the operator's defaults: whole, or one stage at a time on stored graphs."""

import logging
import secrets
import threading
from collections import OrderedDict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from werkzeug.exceptions import NotFound

from ontolink import stages
from ontolink.data.alignment import Alignment, Correspondence
from ontolink.data.graph import Graph
from ontolink.data.languages import needs_multilingual
from ontolink.formats.graphs.read import read_graph
from ontolink.matching import presets
from ontolink.matching.api import match, rescore
from ontolink.matching.training.classifier_training import task_examples
from ontolink.matching.training.sampled_tasks import Task, sample_tasks
from ontolink.service.client import Models
from ontolink.service.settings import THRESHOLDS, MatchDefaults
from ontolink.service.stage_protocol import Cell, ExamplesRequest, LabelledPairs, StageReply, StageRequest, StoredGraph
from ontolink_server.web.melt.parameters import own_parameters, selection

logger = logging.getLogger(__name__)

MAX_STORED_GRAPHS = 6


class Matcher:
    """Runs the library's pipelines against the models of this process, without HTTP in between."""

    def __init__(self, models: Models, defaults: MatchDefaults) -> None:
        self._models = models
        self._defaults = defaults
        self._graphs: OrderedDict[str, Graph] = OrderedDict()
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
        }
        logger.info(
            "Matching with %s, threshold %s, %s input pairs as %s",
            settings,
            THRESHOLDS[preset] if threshold is None else threshold,
            len(given),
            own.input_alignment,
        )
        settings |= {"background": self.background, "only": selection(document), "server": self._models}
        if own.input_alignment == "rescore":
            return rescore(source, target, given, **settings)
        # An earlier stage may have paired things that are no entities here, such as owl:Thing.
        settings[own.input_alignment] = given if own.input_alignment == "known" else given.between(source, target)
        return match(source, target, threshold=threshold, **settings)

    def store(self, graph: Graph) -> StoredGraph:
        """Keep a graph until it is released, or until newer ones displace it."""
        with self._lock:
            self._graphs[identifier := secrets.token_urlsafe()] = graph
            if len(self._graphs) > MAX_STORED_GRAPHS:
                self._graphs.popitem(last=False)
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
            self._graphs.move_to_end(identifier)
            return self._graphs[identifier]

    def stage(self, request: StageRequest) -> StageReply:
        """Run one stage. Pairs about things that are no entities of the graphs pass through unchanged."""
        certain = _from_cells(request.set_aside)
        alignment = _from_cells(request.cells).with_set_aside(certain)
        own = own_parameters(request.parameters)
        many = (own.cardinality or self._defaults.cardinality) == "many"
        without_graphs: dict[str, stages.Stage] = {
            "split": stages.ConfidenceSplitter(keep_rivals=many),
            "confidence-filter": stages.ConfidenceFilter(
                THRESHOLDS["default"] if own.threshold is None else own.threshold
            ),
            "merge": stages.CertainMerger(),
            "extract": stages.MaxWeightExtractor(),
        }
        if request.stage in without_graphs:
            result = without_graphs[request.stage](Graph([]), Graph([]), alignment)
            return StageReply(_to_cells(result), _to_cells(result.set_aside or Alignment()))
        graphs = self._stored(request.source), self._stored(request.target)
        if request.stage == "match":
            return StageReply(
                _to_cells(self.match(*graphs, alignment, request.parameters, request.model)), request.set_aside
            )
        models, model, multilingual = self._models, request.model, needs_multilingual(*graphs)
        with_graphs: dict[str, stages.Stage] = {
            "recall": stages.RecallMatcher(keep_rivals=many),
            "word-overlap": stages.WordOverlapMatcher(),
            "propose": stages.Pipeline(presets.proposal_stages(models, model, multilingual)),
            "linker": stages.LinkerScorer(models, model, multilingual=multilingual),
            "classifier": stages.ClassifierScorer(models, model),
            "encoder": stages.EncoderScorer(models, model),
            "conflict-filter": stages.ConflictFilter(),
        }
        inside = alignment.is_between(*graphs)
        usable = alignment.select(inside).with_set_aside(certain.select(certain.is_between(*graphs)))
        result = with_graphs[request.stage](*graphs, usable).extended(alignment.select(~inside))
        return StageReply(_to_cells(result), request.set_aside)

    def examples(self, request: ExamplesRequest) -> LabelledPairs:
        """Sample a reference and add negatives, as `train classifier` does."""
        task = Task(self._stored(request.source), self._stored(request.target), _from_cells(request.reference))
        return LabelledPairs(task_examples(*sample_tasks(task, request.fraction, request.seed)))


def _from_cells(cells: list[Cell]) -> Alignment:
    return Alignment(Correspondence(c.source, c.target, c.confidence, c.relation, c.evidence) for c in cells)


def _to_cells(alignment: Alignment) -> list[Cell]:
    return [Cell(c.source, c.target, c.confidence, c.relation, dict(c.evidence)) for c in alignment]
