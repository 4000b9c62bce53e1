"""The targets that might be a source's closest broader one, and the evidence on each."""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy.sparse import eye_array

from ontolink.base.arrays import Floats, Ints, group_max, ranks_within
from ontolink.base.matrices import Matrix, binary, cells, row_dots, row_sums, scale_rows, sparse, with_values
from ontolink.data.alignment import EQUIVALENT, Alignment
from ontolink.data.graph import Graph
from ontolink.matching.broader.names import NameEvidence
from ontolink.service.name_model import NameModel

_MAX_LEVELS = 12
_LEVEL_DISCOUNT = 0.6
"""What an ancestor counts for, compared with the one below it."""
_NEAREST_NAMES = 10
_NAME_SHARPNESS = 12
"""How much more the nearest names count than the next ones: by e to this power for each unit of cosine."""
_CANDIDATES_PER_VOTE = 5
_SMALLEST_PROBABILITY = 1e-3
_ALL_WORDS = 0.999


class BroaderCandidates(NamedTuple):
    """Rows of the source graph, rows of the target graph, and one column of evidence per name."""

    sources: Ints
    targets: Ints
    features: dict[str, Floats]


def broader_candidates(
    source: Graph, target: Graph, exact: Alignment, asking: Ints, model: NameModel
) -> BroaderCandidates:
    """Propose targets for the `asking` source entities, from the `exact` pairs around them and from their names."""
    exact = exact.select(exact.relations == EQUIVALENT)
    ends = source.rows(exact.sources), target.rows(exact.targets)
    partners = sparse(exact.confidences, *ends, (len(source), len(target)))
    names, above_source, above_target = NameEvidence(source, target, model), _ancestors(source), _ancestors(target)
    ancestors, children = above_source[asking], source.hierarchy.T.tocsr()
    by_meaning = names.nearest_by_meaning(np.union1d(asking, ancestors.indices), _NEAREST_NAMES)
    near, partners_parents = _shares(_sharpened(by_meaning[asking])), binary(partners @ target.hierarchy)
    # Each matrix has a row for each asking source, and votes for targets in one way.
    votes = {
        "ancestor": ancestors @ binary(partners),
        "named_like_ancestor": ancestors @ _sharpened(_strongest(by_meaning, 2)),
        "parent_of_siblings": _shares(source.hierarchy[asking] @ _shares(children @ partners_parents)),
        "parent_of_children": _shares(children[asking] @ partners_parents),
        "near_name": near,
        "near_words": names.nearest_by_words(asking, _CANDIDATES_PER_VOTE)[asking],
        "parent_of_near_names": near @ target.hierarchy,
        "above_near_names": near @ above_target,
    }
    places, targets, _ = cells(reduce(add, map(_strongest, votes.values())))
    is_alike = source.families[asking[places]] == target.families[targets]
    places, targets = places[is_alike], targets[is_alike]
    sources = asking[places]

    features = {name: _at(matrix, places, targets) for name, matrix in votes.items()}
    features["ancestor_confidence"] = _at(ancestors @ partners, places, targets) / np.maximum(
        features["ancestor"], 1e-9
    )
    partners_below = _shares(above_source.T.tocsr() @ partners)
    relatives = {
        "near_names": near,
        "descendants": partners_below[asking],
        "siblings": _shares(source.hierarchy[asking] @ partners_below),
        "cousins": _shares(ancestors @ partners_below),
    }
    features |= _place_in_hierarchy(target, above_target, votes, relatives, places, targets)
    features["taken_by_no_ancestor"] = np.isin(targets, ends[1]) & (features["ancestor"] == 0)
    features |= names.shared_words(sources, targets, above_source)
    relations = names.label_relations(sources, targets)
    for name in ("same", "broader", "narrower"):
        features[f"log_{name}"] = np.log(np.maximum(getattr(relations, name), _SMALLEST_PROBABILITY))
    features["broader"] = relations.broader
    features["is_part_of_name"] = np.where(features["words_in_names"] > _ALL_WORDS, 1.0, 0.0)
    # A target is not the closest if a candidate under it is broader too.
    for name in ("broader", "is_part_of_name"):
        below = sparse(features[name], places, targets, near.shape) @ above_target
        features[f"{name}_below"] = _at(below, places, targets).clip(max=1)
    pairs, parents, _ = cells(source.hierarchy[sources])
    features["cosine"] = names.cosines(sources, targets)
    features["cosine_with_parent"] = group_max(pairs, names.cosines(parents, targets[pairs]) ** 2, len(sources))
    return BroaderCandidates(sources, targets, {name: column.astype(np.float32) for name, column in features.items()})


def _place_in_hierarchy(
    target: Graph, above: Matrix, votes: dict[str, Matrix], relatives: dict[str, Matrix], places: Ints, targets: Ints
) -> dict[str, Floats]:
    """The closest broader target lies under the partners of the source's ancestors, and above its relatives'."""
    at_or_above = binary(above + eye_array(len(target), format="csr"))
    of_ancestors, count = votes["ancestor"], votes["ancestor"].shape[0]
    weight = _at(of_ancestors, places, targets)
    nearest = group_max(places, weight, count)[places]
    is_nearest = (weight > 0) & (weight == nearest)
    anchors = sparse(is_nearest, places, targets, of_ancestors.shape)
    return {
        "is_nearest_ancestor": is_nearest,
        "under_nearest_ancestor": row_dots(anchors, places, above, targets),
        "above_an_ancestor": _at(of_ancestors @ binary(above), places, targets).clip(max=1),
        "under_ancestors": row_dots(_shares(of_ancestors), places, at_or_above, targets),
        "under_ancestors_names": row_dots(_shares(votes["named_like_ancestor"]), places, at_or_above, targets),
        **{f"holds_{name}": _at(shares @ at_or_above, places, targets) for name, shares in relatives.items()},
        "depth": np.log1p(np.diff(above.indptr))[targets],
        "generality": np.log1p(np.bincount(above.indices, minlength=len(target)))[targets],
        "is_leaf": np.bincount(target.hierarchy.indices, minlength=len(target))[targets] == 0,
    }


def _ancestors(graph: Graph) -> Matrix:
    """Give each entity's parents the weight 1, and each further level of its ancestors less."""
    found = level = graph.hierarchy
    for number in range(1, _MAX_LEVELS):
        if not (level := binary(level @ graph.hierarchy)).nnz:
            break
        found = found.maximum(level * _LEVEL_DISCOUNT**number)
    return found


def _sharpened(cosines: Matrix) -> Matrix:
    return with_values(cosines, np.exp(_NAME_SHARPNESS * (cosines.data - 1)))


def _shares(votes: Matrix) -> Matrix:
    """Keep each row's strongest votes, which bounds the work for a parent of thousands, and scale them to sum to 1."""
    votes = _strongest(votes, _NEAREST_NAMES)
    return scale_rows(votes, 1 / np.maximum(row_sums(votes), 1e-9))


def _strongest(votes: Matrix, most: int = _CANDIDATES_PER_VOTE) -> Matrix:
    rows, columns, values = cells(votes.sorted_indices())  # Sorted, so that ties always go the same way.
    kept = ranks_within(rows, values) < most
    return sparse(values[kept], rows[kept], columns[kept], votes.shape)


def _at(matrix: Matrix, rows: Ints, columns: Ints) -> Floats:
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0, np.float32)
