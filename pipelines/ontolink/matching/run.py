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
from ontolink.formats.alignments.reports import write_report
from ontolink.formats.alignments.sssom_metadata import MetadataSource, read_metadata
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.matching import presets, stages
from ontolink.matching.background import with_background
from ontolink.matching.changes import Change, list_changes, log_changes, proposed_replacements
from ontolink.matching.comparable import make_comparable
from ontolink.matching.compared_names import with_compared_names
from ontolink.matching.fitting import fit_pairs, fitted_to
from ontolink.matching.judging.judges import DEFAULT_QUESTIONS, Judge
from ontolink.matching.model_choice import ModelChoice
from ontolink.matching.presets import Preset, Setup, pipeline
from ontolink.matching.result import provenance, with_known_rows
from ontolink.matching.stages.known_pairs import ACCEPTED
from ontolink.matching.stages.recall import matchable
from ontolink.matching.summary import log_summary
from ontolink.matching.unmatched import Explanations, Unmatched, unmatched_table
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
        broader: bool = False,
        metadata: MetadataSource | None = None,
    ) -> None:
        self.preset = preset
        self._only = only or Selection()
        self._metadata = read_metadata(metadata)
        self._whole = whole = read_graph(source), read_graph(target)
        # The user's prefixes may be needed to read the known pairs; the rest of the metadata is for the result.
        prefixes = {"curie_map": self._metadata.prefixes}
        self._given = fit_pairs(*whole, read_alignment(Alignment() if known is None else known, metadata=prefixes))
        self._proposed = proposed_replacements(self._given, *whole, provenance(*whole))
        self._dropped: dict[str, Alignment] = {}
        """The pairs that each step of the last `select` removed, apart from those below the threshold."""
        left, right = self._only.narrow(*whole)
        self.graphs = left, right
        """The graphs as they were read, without what the background adds."""
        left, right = map(with_compared_names, make_comparable(left, right, self._only.kinds))
        self.known = self._given.usable.union(self._proposed).between(left, right)
        choice = ModelChoice(model, name_model)
        if preset.uses_linker:
            choice = ModelChoice.for_graphs(left, right, model, name_model, language)
        if not choice.is_english:
            languages = [language] if language else dict.fromkeys(map(main_language, self.graphs))
            logger.info("Using the multilingual encoder, for labels in %s", " and ".join(languages))
        self.setup = Setup(server, choice, preset.threshold, cardinality, self.known, broader=broader)
        for bridge in map(read_graph, [background] if isinstance(background, str | os.PathLike) else background):
            left, right = with_background(left, bridge), with_background(right, bridge)
        self._bridged = left, right
        if preset.uses_linker and (meanings := choice.meanings(server)):
            for graph in self._bridged:
                meanings.ask_ahead(graph)

    def scored(
        self, further: AlignmentSource | None = None, *, keep_given: bool = False, keep_rivals: bool = False
    ) -> Alignment:
        """Return all candidates with their confidence, and the certain pairs marked as set aside.

        The rivals of certain pairs are dropped, apart from the `further` ones with `keep_given`, and all with
        `keep_rivals`.
        """
        given = None if further is None else fitted_to(*self._whole, read_alignment(further))
        setup = replace(self.setup, candidates=given, cardinality="many" if keep_rivals else self.setup.cardinality)
        steps = [*self.preset.proposing, *([presets.GIVEN] if keep_given else []), *self.preset.scoring]
        return pipeline(steps, setup)(*self._bridged)

    def judged(
        self, scored: Alignment, judge: Judge, questions: int | None = None, threshold: float | None = None
    ) -> Alignment:
        """Ask a judge about scored candidates, and weigh its answers into their confidences."""
        stage = stages.JudgeScorer(
            judge,
            DEFAULT_QUESTIONS if questions is None else questions,
            threshold=self.preset.threshold if threshold is None else threshold,
            cardinality=self.setup.cardinality,
        )
        return stage(*self._bridged, scored)

    def select(self, scored: Alignment, threshold: float | None = None) -> Alignment:
        """Turn scored candidates into the result, with the known rows and their metadata."""
        setup = self.setup if threshold is None else replace(self.setup, threshold=threshold)
        found, self._dropped = scored, {}
        for step in self.preset.selecting:
            before, found = found, pipeline([step], setup)(*self._bridged, found)
            if step is not presets.CUT and len(found) < len(before):
                self._dropped[step.name] = before.select(~before.among(found.pairs()))
        left, right = (self._only.has_wanted_kind(graph) for graph in self.graphs)
        found = found.select(left[self.graphs[0].rows(found.sources)] & right[self.graphs[1].rows(found.targets)])
        given = self._given.whole.union(self._proposed)
        result = with_known_rows(found, given, self.known, self.graphs, self._metadata)
        # A replacement is ontolink's proposal, however the stages treated it.
        is_proposed = result.among(self._proposed.pairs())
        if is_proposed.any():
            result = result.with_evidence({ACCEPTED: np.where(is_proposed, np.nan, result.evidence[ACCEPTED])})
        return result

    def match(
        self,
        candidates: AlignmentSource | None,
        threshold: float | None,
        *,
        judge: Judge | None = None,
        questions: int | None = None,
        unmatched: Location | None = None,
        changes: Location | None = None,
    ) -> Alignment:
        """Run the whole pipeline, log its summary, and write the reports that are asked for."""
        scored = self.scored(candidates)
        if judge is not None:
            scored = self.judged(scored, judge, questions, threshold)
        result = self.select(scored, threshold)
        log_summary(*self._bridged, result)
        listed = list_changes(self._given, *self._whole, result) if self._given.pairs or changes else []
        log_changes(listed)
        if changes:
            write_report([Change._fields, *listed], changes)
        if unmatched:
            write_report(unmatched_table(self.unmatched(scored, result, threshold)), unmatched)
        return result

    def unmatched(self, scored: Alignment, result: Alignment, threshold: float | None = None) -> list[Unmatched]:
        """Explain each source that has no row in the result, which `select` has just made from `scored`."""
        source = self.graphs[0]
        wanted = set(source.iris[self._only.has_wanted_kind(source)])
        sources = sorted(wanted & set(self._bridged[0].iris[matchable(*self._bridged)[0]]) - set(result.sources))
        if sources and self.setup.cardinality == "one":
            # A target that is taken was no candidate, or was marked down for that. Its own merit is wanted here.
            setup = replace(self.setup, cardinality="many-to-one")
            shared = pipeline([*self.preset.proposing, *self.preset.scoring], setup)(*self._bridged)
            taken = shared.select(shared.is_between(set(sources), {right for _, right in result.pairs()}))
            scored = taken.union(scored)
        threshold = self.preset.threshold if threshold is None else threshold
        explanations = Explanations(*self.graphs, result, self.known, self._dropped, threshold)
        return list(explanations.explain(sources, scored.select(scored.is_between(set(sources), self.graphs[1]))))

    def rescore(self, alignment: AlignmentSource) -> Alignment:
        """Score given equivalences among all the other candidates, since rivals and neighbours are evidence."""
        given = read_alignment(alignment)
        fitted = fit_pairs(*self._whole, given)
        scored = self.scored(fitted.usable, keep_given=True)
        confidences = dict(
            zip(zip(scored.sources, scored.targets, strict=True), scored.confidences.tolist(), strict=True)
        )
        cells = (pair.cell for pair in fitted.pairs[: len(given)])
        new = np.array([confidences.get((cell.source, cell.target), 0.0) for cell in cells])
        return given.rescored("Rescored", np.where(given.relations == EQUIVALENT, new, given.confidences))
