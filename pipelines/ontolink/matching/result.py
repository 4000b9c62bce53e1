"""Joins the pairs that were found with the known ones, as the next version of their mapping set."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from ontolink import __version__
from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, UNKNOWN, Alignment, Correspondence, MappingSet
from ontolink.data.graph import Graph
from ontolink.data.records import Record
from ontolink.formats.alignments.curies import merged_prefixes
from ontolink.formats.alignments.sssom_metadata import with_user_metadata
from ontolink.formats.alignments.sssom_rows import current_records
from ontolink.formats.alignments.sssom_slots import HOW_ROWS_WERE_MADE
from ontolink.matching.stages.known_pairs import ACCEPTED

REVIEW_STATE = "ontolink_review"
"""The header field in which the review page keeps its unfinished work. It is no part of a mapping set."""


def provenance(source: Graph, target: Graph) -> Record:
    """Return the cells that say when, by what and from which releases a pair was found."""
    cells = {
        "mapping_tool": "ontolink",
        "mapping_tool_version": __version__,
        "mapping_date": date.today().isoformat(),
        "subject_source_version": source.version,
        "object_source_version": target.version,
    }
    return {column: cell for column, cell in cells.items() if cell}


def with_known_rows(
    found: Alignment, known: Alignment, applied: Alignment, graphs: tuple[Graph, Graph], user: MappingSet
) -> Alignment:
    """Return the new pairs with every known row as it was stated, under the known set's metadata and the user's.

    `applied` are the known pairs that the match used. Their assertions are part of the result; all other known rows are
    carried along in its `mapping_set`.
    """
    rejected = applied.pairs(INCOMPATIBLE)
    asserted = {
        (cell.source, cell.target, cell.relation)
        for cell in applied
        if cell.relation not in (INCOMPATIBLE, UNKNOWN)
        and (cell.relation != EQUIVALENT or (cell.source, cell.target) not in rejected)
    }
    new = found.select(~found.marked(asserted))
    metadata = {slot: value for slot, value in known.mapping_set.metadata.items() if slot != REVIEW_STATE}
    # The header's tool or date speaks of the old rows only, so it moves into them.
    moved = {slot: metadata.pop(slot) for slot in HOW_ROWS_WERE_MADE if slot in metadata and len(new)}
    kept, carried = [], []
    for cell in _with_cells(known, moved):
        if (cell.source, cell.target, cell.relation) not in asserted:
            carried.append(cell)
        else:
            kept.append(replace(cell, evidence={**cell.evidence, ACCEPTED: 1.0}))
    mapping_set = replace(
        known.mapping_set,
        metadata=metadata,
        graph_prefixes=merged_prefixes(*(graph.prefixes for graph in graphs)),
        provenance=provenance(*graphs),
        carried=tuple(carried),
    )
    result = new.extended(Alignment(kept)).with_mapping_set(with_user_metadata(mapping_set, user))
    result.extensions = known.extensions
    sides = zip(graphs, ([*new.sources, *known.sources], [*new.targets, *known.targets]), strict=True)
    return result.described_by(*({iri: graph[iri] for iri in iris if iri in graph} for graph, iris in sides))


def _with_cells(known: Alignment, header: dict[str, object]) -> Iterator[Correspondence]:
    """Give every row a record, so that none is taken for a new pair, and put the header's values in empty cells."""
    cells = {
        slot: "|".join(map(str, value)) if isinstance(value, list) else str(value) for slot, value in header.items()
    }
    for cell in known:
        earlier = {} if cell.records else known.mapping_set.provenance
        yield replace(cell, records=tuple({**cells, **earlier, **record} for record in current_records(cell)))
