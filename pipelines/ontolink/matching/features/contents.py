"""Evidence from what entities hold besides names: definitions, cross-references and literal values."""

import numpy as np

from ontolink.base.arrays import Floats, Ints
from ontolink.base.matrices import row_dots
from ontolink.data.graph import Graph
from ontolink.matching.features.term_vectors import Sides, cross_reference_vectors, definition_vectors, value_vectors

VALUE_VIEWS = ("whole", "words", "spelling", "label", "with_parts")


def content_evidence(source: Graph, sources: Ints, target: Graph, targets: Ints) -> dict[str, Floats]:
    """Return cosines, each beside a flag that tells a mismatch from there being nothing to compare."""

    def cosines(sides: Sides) -> Floats:
        return row_dots(sides[0], sources, sides[1], targets)

    def both_have(sides: Sides) -> Floats:
        return ((np.diff(sides[0].indptr)[sources] > 0) & (np.diff(sides[1].indptr)[targets] > 0)).astype(np.float32)

    definitions, values = definition_vectors(source, target), value_vectors(source, target)
    cited, own = cross_reference_vectors(source, target)
    nothing = np.zeros(len(sources), np.float32)
    # A label counts as a value, so a record whose other cells are empty is still compared like the rest.
    has_values = both_have(values["with_parts"]) if values else nothing
    return {
        "definitions.cosine": cosines(definitions),
        "references.direct": (cosines((cited[0], own[1])) + cosines((own[0], cited[1])) > 0).astype(np.float32),
        "references.shared": np.sqrt(cosines(cited)),
        **{f"values.{view}": cosines(values[view]) if values else nothing for view in VALUE_VIEWS},
        "values.present": has_values,
    }


def unshared_references(source: Graph, target: Graph, certain: tuple[Ints, Ints], shared: Floats) -> Floats:
    """Return, for pairs that cite nothing in common, the share of the certain pairs that do.

    Where nearly all matches share a cross-reference, as with a background ontology, lacking one is evidence too.
    """
    left, right = cross_reference_vectors(source, target)[0]
    sharing = np.count_nonzero(row_dots(left, certain[0], right, certain[1]))
    return np.asarray((shared == 0) * np.float32(sharing / (len(certain[0]) + 5)))


def content_likeness(columns: dict[str, Floats]) -> Floats:
    """Sum up `content_evidence` as one similarity."""
    values = np.mean([columns[f"values.{view}"] for view in VALUE_VIEWS], axis=0)
    references = np.maximum(columns["references.direct"], 0.9 * columns["references.shared"])
    return np.asarray(
        np.max([values, 0.9 * columns["values.with_parts"], references, 0.9 * columns["definitions.cosine"]], axis=0)
    )
