"""The named features of candidate pairs. The part before the dot is the feature's group."""

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, margins, ranks_within
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Family, Graph
from ontolink.matching.features.contents import content_evidence, content_likeness, unshared_references
from ontolink.matching.features.likeness import (
    MAX_LEAD,
    MEANING,
    ROUGH_SCORE,
    Anchors,
    evidence_column,
    likeness,
    rough_scores,
    with_likely_anchors,
)
from ontolink.matching.features.name_comparison import name_evidence
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.features.structure import Anchored
from ontolink.service.problem import IS_INSTANCE

PARTIALLY_LABELLED = "task.partially_labelled"
"""Always 0 in a match. Training sets it where only entities that have a partner are labelled, so that this feature,
and not the others, learns that the best candidate is then nearly always right."""

_STRONG_LIKENESS = 0.75
_TIES_WITH_CERTAIN = 0.9
# A pair that the encoder did not see counts like one of this cosine.
_NEUTRAL_COSINE = 0.7


def pair_features(
    names: NamePairs, sources: Ints, targets: Ints, alignment: Alignment, certain: Anchors
) -> dict[str, Floats]:
    """Describe each row of an alignment. No feature tells the source from the target, so the direction is free."""
    source, target = names.graphs
    contents, meaning = content_evidence(source, sources, target, targets), evidence_column(alignment, MEANING)
    alike = likeness(name_likeness := names.best(names.likeness), content_likeness(contents), meaning)
    earlier = evidence_column(alignment, ROUGH_SCORE)
    anchors = with_likely_anchors(certain, sources, targets, np.where(np.isnan(earlier), alike, earlier))
    lead = np.minimum(margins(sources, alike), margins(targets, alike))
    columns = {
        **name_evidence(names, sources, targets, certain, lead >= 0),
        **contents,
        "references.unshared": unshared_references(source, target, certain, contents["references.shared"]),
        **Anchored(source, target, anchors).evidence(sources, targets),
        **_task_features(source, sources, target, certain[0], (lead > 0) & (alike >= _STRONG_LIKENESS)),
        "meaning.cosine": np.where(np.isnan(meaning), np.float32(_NEUTRAL_COSINE), meaning),
        "meaning.present": (~np.isnan(meaning)).astype(np.float32),
    }
    columns["overall.score"] = rough_scores(alike, columns["structure.support"])
    compared = {
        "overall": columns["overall.score"],
        "names": name_likeness,
        "meaning": np.nan_to_num(meaning).clip(0),
        "values": columns["values.with_parts"],
        "support": columns["structure.support"],
    }
    columns |= _margins(compared, sources, targets, certain)
    # Across scripts spelling says nothing either way, and meaning has to stand in for it.
    other_script = columns["names.other_script"]
    columns["margins.meaning_across_scripts"] = other_script * columns["margins.meaning_worse"]
    columns["meaning.across_scripts"] = other_script * columns["meaning.cosine"]
    return {name: column.astype(np.float32, copy=False) for name, column in columns.items()}


def _margins(compared: dict[str, Floats], sources: Ints, targets: Ints, certain: Anchors) -> dict[str, Floats]:
    """Compare each pair with its rivals on the side where it does worse, and on the side where it does better."""
    is_taken = [np.isin(rows, settled) for rows, settled in zip((sources, targets), certain, strict=True)]
    # A certain pair is not among the rows, yet it is a rival: one that only an equal name can tie with.
    behind = [np.where(taken, np.minimum(compared["names"] - _TIES_WITH_CERTAIN, 0), np.inf) for taken in is_taken]
    sides = list(zip((sources, targets), behind, strict=True))
    columns: dict[str, Floats] = {"margins.certain_rivals": np.sum(is_taken, axis=0, dtype=np.float32)}
    by_side = {name: [np.minimum(_lead(rows, scores), gap) for rows, gap in sides] for name, scores in compared.items()}
    by_side["rank"] = [1 / (1 + ranks_within(rows, compared["overall"]) + (gap < 0)) for rows, gap in sides]
    for name, (left, right) in by_side.items():
        columns[f"margins.{name}_worse"] = np.minimum(left, right, dtype=np.float32)
        columns[f"margins.{name}_better"] = np.maximum(left, right, dtype=np.float32)
    return columns


def _lead(rows: Ints, scores: Floats) -> Floats:
    """Return the lead over the best rival. It is capped, since in a small graph even a poor pair has no rival."""
    return np.asarray(np.minimum(margins(rows, scores), np.minimum(scores / 2, MAX_LEAD)))


def _task_features(source: Graph, sources: Ints, target: Graph, certain: Ints, is_strong: Bools) -> dict[str, Floats]:
    """Tell, per family, how likely an entity is to have a partner at all. That varies widely between tasks."""
    families = source.families[sources]

    def count(members: Ints) -> Floats:
        return np.bincount(members, minlength=len(Family)).astype(np.float32)

    smaller, larger = np.sort([count(source.families), count(target.families)], axis=0)
    settled, strong = count(source.families[certain]), count(families[is_strong])
    return {
        "task.overlap": np.minimum((settled + strong + 1) / (smaller + 4), 1)[families],
        "task.overlap_of_larger": np.minimum((settled + strong + 1) / (larger + 4), 1)[families],
        "task.strong_among_rest": np.minimum((strong + 0.5) / (np.maximum(smaller - settled, 0) + 5), 1)[families],
        IS_INSTANCE: (families == Family.INSTANCE).astype(np.float32),
        PARTIALLY_LABELLED: np.zeros(len(sources), np.float32),
    }
