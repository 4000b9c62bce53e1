"""One review: two graphs, the alignment that was given, and ontolink's scores for it."""

import hashlib
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ontolink.base.arrays import Bools
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Graph, Kind
from ontolink.formats.alignments.alignment_files import encode_alignment, read_alignment
from ontolink.formats.alignments.curies import Prefixes, merged_prefixes
from ontolink.formats.alignments.sssom_slots import HOW_ROWS_WERE_MADE
from ontolink.formats.alignments.standard_prefixes import SSSOM
from ontolink.matching.api import match_run
from ontolink.matching.fitting import State, fit_pairs
from ontolink.review.items import review_items
from ontolink.review.page_data import shown_entities, shown_scores
from ontolink.review.page_html import render_page

if TYPE_CHECKING:
    from ontolink.review.api import ReviewOptions


class ReviewSession:
    """Holds what the page shows. The curator's decisions are kept elsewhere: in a file, or in the browser.

    Without an `alignment`, the result of the first `score` is reviewed.
    """

    def __init__(self, alignment: Alignment | None, source: Graph, target: Graph, options: "ReviewOptions") -> None:
        self.graphs = source, target
        self._options = options
        self._lock = threading.Lock()
        self._served_page: bytes | None = None
        given = fit_pairs(source, target, Alignment() if alignment is None else alignment)
        self.alignment = given.whole
        self._to_score = None if alignment is None else given.usable
        misfits = State.GONE, State.UNLIKE, State.RENUMBERED
        self._outdated = {
            (pair.cell.source, pair.cell.target): (pair.source.label, pair.target.label)
            for pair in given.pairs
            if pair.source.state in misfits or pair.target.state in misfits
        }
        known = options.get("known")
        self._known = Alignment() if known is None else self._fitted(read_alignment(known))
        self._prefixes = merged_prefixes(
            self.alignment.mapping_set.prefixes, self._known.mapping_set.prefixes, source.prefixes, target.prefixes
        )
        # Ids alone would not tell projects apart: every code list has a code 1.
        contents = ("\n".join([f"{entity.iri}\t{entity.label}" for entity in graph]) for graph in self.graphs)
        self._project = _digest("\0".join(contents))

    def _is_outdated(self, decisions: Alignment) -> Bools:
        """Mark the rows with the ids, and any labels, of one of the alignment's rows that no longer fit the graphs."""
        marks = decisions.among(set(self._outdated))
        for row, cell in zip(np.flatnonzero(marks), decisions.select(marks), strict=True):
            labels = zip(self._outdated[cell.source, cell.target], decisions.labels(cell), strict=True)
            marks[row] = all(given in ("", decided) for given, decided in labels)
        return marks

    def _fitted(self, decisions: Alignment) -> Alignment:
        """Give decisions the graphs' own ids, or refuse them as another project's.

        Those on the alignment's own outdated rows are not checked, or a curator who began with them would be refused.
        """
        is_outdated = self._is_outdated(decisions)
        return fit_pairs(*self.graphs, decisions.select(~is_outdated)).whole.extended(decisions.select(is_outdated))

    def score(self, decisions: Alignment | None = None) -> None:
        """Match the graphs with the known pairs and these decisions. The alignment under review stays as it is."""
        known = self._known
        if decisions:
            decided = self._fitted(decisions)
            overruled = known.among(set(zip(decided.sources, decided.targets, strict=True)))
            known = decided.union(known.select(~overruled))
            self._prefixes = merged_prefixes(self._prefixes, decided.mapping_set.prefixes)
        settings: dict[str, Any] = {**self._options, "known": known.select(~self._is_outdated(known))}
        threshold = settings.pop("threshold", None)
        with self._lock, match_run(*self.graphs, **settings) as run:
            self.items = review_items(run, self._to_score, threshold)
            self._served_page = None
            if self._to_score is None:
                self.alignment = self._to_score = self.items.result

    def scores(self) -> dict[str, Any]:
        """Return the latest scores, as the page reads them."""
        return shown_scores(*self.graphs, self.items)

    def pair_count(self) -> int:
        """Count the pairs of the alignment and the suggestions."""
        parts = self.alignment, self.items.candidates.select(self.items.listed)
        return len({pair for part in parts for pair in zip(part.sources, part.targets, strict=True)})

    def decisions_text(self, decisions: Alignment) -> str:
        """Return decisions as the page reads them: SSSOM, from source to target, with the graphs' own ids."""
        fitted = self._fitted(decisions)
        metadata = dict(fitted.mapping_set.metadata)
        metadata.setdefault("mapping_set_id", f"{SSSOM}mappings/{self._project}-decisions")
        return self._sssom(fitted.with_mapping_set(replace(fitted.mapping_set, metadata=metadata)))

    def _sssom(self, alignment: Alignment) -> str:
        labelled = alignment.with_mapping_set(replace(alignment.mapping_set, graph_prefixes=self._prefixes))
        # A row's own label stays, so that the page can show where it no longer fits.
        sides = zip(self.graphs, (alignment.sources, alignment.targets), strict=True)
        labelled = labelled.described_by(*({iri: graph[iri] for iri in iris if iri in graph} for graph, iris in sides))
        return encode_alignment(labelled, "page.sssom.tsv").decode()

    def offline_page(self) -> bytes:
        """Return the page that needs no server, and keeps decisions in the browser."""
        return self._page(is_served=False, decisions_file=None)

    def served_page(self, decisions_file: str | None) -> bytes:
        """Return the page for the routes of routes.py. Without a file's name, it too keeps decisions in the browser."""
        with self._lock:
            self._served_page = self._served_page or self._page(is_served=True, decisions_file=decisions_file)
            return self._served_page

    def _page(self, *, is_served: bool, decisions_file: str | None) -> bytes:
        prefixes, metadata = Prefixes(self._prefixes), self.alignment.mapping_set.metadata
        entities = [
            shown_entities(self.graphs[0], "source", prefixes),
            shown_entities(self.graphs[1], "target", prefixes),
        ]
        carried = self.decisions_text(self._known)
        names = [Path(graph.name).name for graph in self.graphs]
        return render_page(
            {
                "names": names,
                "project": self._project,
                # The key under which pages of storage format 1 kept the decisions on these graphs.
                "firstFormatKey": _digest(ascii([g.iri or name for g, name in zip(self.graphs, names, strict=True)])),
                "isServed": is_served,
                "decisionsFile": decisions_file,
                "carried": carried,
                "carriedKey": _digest(carried) if self._known else "",
                "alignment": self._sssom(self.alignment),
                "cellsInHeader": {slot: _cell(metadata[slot]) for slot in HOW_ROWS_WERE_MADE if slot in metadata},
                "prefixes": prefixes.namespaces,
                "families": {kind.value: kind.family for kind in Kind},
                "entities": entities,
                "scores": self.scores(),
            }
        )


def _cell(value: object) -> str:
    return "|".join(map(str, value)) if isinstance(value, list) else str(value)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
