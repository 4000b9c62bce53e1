"""Two graphs that have been read, with the settings under which they are matched."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ontolink.base.files import Location
from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.languages import main_language
from ontolink.data.selection import Selection
from ontolink.formats.alignments.alignment_files import AlignmentSource, read_alignment
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.matching import presets, stages
from ontolink.matching.background import with_background
from ontolink.matching.model_choice import ModelChoice
from ontolink.matching.presets import Preset, Setup, pipeline
from ontolink.matching.stages.known_pairs import fitted_to, other_relations
from ontolink.matching.summary import log_summary
from ontolink.service.client import Models
from ontolink.service.settings import Cardinality

logger = logging.getLogger(__name__)


class MatchRun:
    """`ontolink.match` describes the arguments."""

    def __init__(
        self,
        source: GraphSource,
        target: GraphSource,
        server: Models,
        *,
        preset: Preset,
        model: str | None,
        name_model: str | None,
        language: str | None,
        cardinality: Cardinality,
        known: AlignmentSource | None = None,
        background: Location | Sequence[GraphSource] = (),
        only: Selection | None = None,
    ) -> None:
        self.preset = preset
        self._only = only or Selection()
        whole = read_graph(source), read_graph(target)
        decisions = Alignment() if known is None else fitted_to(*whole, read_alignment(known))
        self.graphs = left, right = self._only.narrow(*whole)
        """The graphs as they were read, without what the background adds."""
        self.known = decisions.between(left, right)
        choice = ModelChoice(model)
        if preset.uses_linker:
            choice = ModelChoice.for_graphs(left, right, model, name_model, language)
        if not choice.is_english:
            languages = [language] if language else dict.fromkeys(map(main_language, self.graphs))
            logger.info("Using the multilingual encoder, for labels in %s", " and ".join(languages))
        self.setup = Setup(server, choice, preset.threshold, cardinality, self.known)
        for bridge in map(read_graph, [background] if isinstance(background, str | os.PathLike) else background):
            left, right = with_background(left, bridge), with_background(right, bridge)
        self._bridged = left, right

    def scored(
        self, further: AlignmentSource | None = None, *, keep_given: bool = False, keep_rivals: bool = False
    ) -> Alignment:
        """Return all candidates with their confidence, and the certain pairs marked as set aside.

        The rivals of certain pairs are dropped, apart from the `further` ones with `keep_given`, and all with
        `keep_rivals`.
        """
        given = None if further is None else fitted_to(*self._bridged, read_alignment(further))
        setup = replace(self.setup, candidates=given, cardinality="many" if keep_rivals else self.setup.cardinality)
        steps = [*self.preset.proposing, *([presets.GIVEN] if keep_given else []), *self.preset.scoring]
        return pipeline(steps, setup)(*self._bridged)

    def select(self, scored: Alignment, threshold: float | None = None) -> Alignment:
        """Turn scored candidates into the result."""
        setup = self.setup if threshold is None else replace(self.setup, threshold=threshold)
        result = pipeline(self.preset.selecting, setup)(*self._bridged, scored)
        left, right = (self._only.has_wanted_kind(graph) for graph in self.graphs)
        result = result.select(left[self.graphs[0].rows(result.sources)] & right[self.graphs[1].rows(result.targets)])
        result = result.union(other_relations(self.known))
        sides = zip(self.graphs, (result.sources, result.targets), strict=True)
        return result.described_by(*({iri: graph[iri] for iri in iris} for graph, iris in sides))

    def match(self, candidates: AlignmentSource | None, threshold: float | None) -> Alignment:
        """Run the whole pipeline, and log its summary."""
        result = self.select(self.scored(candidates), threshold)
        log_summary(self.graphs[0], self.graphs[1], result)
        return result

    def rescore(self, alignment: AlignmentSource) -> Alignment:
        """Score given equivalences among all the other candidates, since rivals and neighbours are evidence."""
        given = read_alignment(alignment)
        scored = stages.CertainMerger()(*self._bridged, self.scored(given, keep_given=True))
        confidences = dict(
            zip(zip(scored.sources, scored.targets, strict=True), scored.confidences.tolist(), strict=True)
        )
        pairs = zip(given.sources, given.targets, strict=True)
        new = np.array([confidences.get(pair, confidences.get(pair[::-1], 0.0)) for pair in pairs])
        return given.rescored("Rescored", np.where(given.relations == EQUIVALENT, new, given.confidences))
