"""The named features of candidate pairs. The part before the dot is the feature's group."""

import numpy as np

from ontolink.alignment import Alignment
from ontolink.arrays import Floats, Ints, margins, ranks_within
from ontolink.evidence.contents import content_evidence, content_likeness
from ontolink.evidence.likeness import (
    MEANING,
    ROUGH_SCORE,
    certain_anchors,
    evidence_column,
    likeness,
    rough_scores,
    with_likely_anchors,
)
from ontolink.evidence.name_pairs import NamePairs
from ontolink.evidence.names import name_evidence
from ontolink.evidence.structure import Anchored
from ontolink.graph import Family, Graph, Kind
from ontolink.problem import IS_INSTANCE

PARTIALLY_LABELLED = "task.partially_labelled"
"""Always 0 in a match. Training sets it where only entities that have a partner are labelled, so that this feature,
and not the others, learns that the best candidate is then nearly always right."""

_STRONG_LIKENESS = 0.75
_TIES_WITH_CERTAIN = 0.9
# A pair that the encoder did not see counts like one of this cosine.
_NEUTRAL_COSINE = 0.7


def pair_features(names: NamePairs, sources: Ints, targets: Ints, alignment: Alignment) -> dict[str, Floats]:
    """Describe each row of an alignment. No feature tells the source from the target, so the direction is free."""
    source, target = names.graphs
    contents, meaning = content_evidence(source, sources, target, targets), evidence_column(alignment, MEANING)
    alike = likeness(names.best(names.likeness), content_likeness(contents), meaning)
    certain = certain_anchors(source, target, alignment)
    earlier = evidence_column(alignment, ROUGH_SCORE)
    anchors = with_likely_anchors(certain, sources, targets, np.where(np.isnan(earlier), alike, earlier))
    columns = {
        **name_evidence(names, sources, targets, certain),
        **contents,
        **Anchored(source, target, anchors).evidence(sources, targets),
        **_kinds(source, sources, target, targets),
        "meaning.cosine": np.nan_to_num(4 * (meaning - _NEUTRAL_COSINE)),
        "meaning.present": (~np.isnan(meaning)).astype(np.float32),
        **_task_features(source, sources, target, targets, certain[0], alike),
    }
    columns["overall.score"] = rough_scores(alike, columns["structure.support"])
    compared = {
        "overall": columns["overall.score"],
        "names": columns["names.likeness"],
        "meaning": np.nan_to_num(meaning).clip(0),
        "values": columns["values.with_parts"],
        "support": columns["structure.support"],
    }
    # A certain pair is not among the rows, yet it is a rival: one that only an equal name can tie with.
    behind_certain = [
        np.where(np.isin(rows, settled), np.minimum(compared["names"] - _TIES_WITH_CERTAIN, 0), np.inf)
        for rows, settled in zip((sources, targets), certain, strict=True)
    ]
    sides = list(zip((sources, targets), behind_certain, strict=True))
    for name, scores in compared.items():
        worse, better = np.sort([np.minimum(_lead(rows, scores), 3 * behind) for rows, behind in sides], axis=0)
        columns[f"margins.{name}_worse"], columns[f"margins.{name}_better"] = worse, better
    ranks = [ranks_within(rows, compared["overall"]) + (behind < 0) for rows, behind in sides]
    worse, better = np.sort(1 / (1 + np.array(ranks)), axis=0)
    columns |= {"margins.rank_worse": worse, "margins.rank_better": better}
    return columns | _combinations(columns)


def _combinations(columns: dict[str, Floats]) -> dict[str, Floats]:
    """The first pass adds features up, so it has to be told where one feature's meaning depends on another."""
    lead, spelled_alike = columns["margins.overall_worse"], columns["names.extra_words_alike"]
    excuses = (columns["structure.extra_words_in_context"], columns["substitutions.balance"], 2 * spelled_alike - 1)
    return {
        "margins.clear_and_strong": 3 * lead.clip(0) * (columns["overall.score"] - 0.5).clip(0),
        # Across scripts spelling says nothing either way, and meaning has to stand in for it.
        "margins.other_script": columns["names.other_script"],
        "margins.meaning_across_scripts": columns["names.other_script"] * columns["margins.meaning_worse"],
        "meaning.across_scripts": columns["names.other_script"] * columns["meaning.cosine"],
        "margins.behind": (-lead).clip(0),
        "names.spelling_variant": 2.5 * (spelled_alike - 0.6).clip(0),
        "names.unexplained_words": columns["names.heavier_extra_words"]
        * np.prod([1 - excuse.clip(0) for excuse in excuses], axis=0),
        "ends.domain_and_name": 2 * columns["ends.domains"] * columns["names.likeness"],
    }


def _lead(rows: Ints, scores: Floats) -> Floats:
    """Return the lead over the best rival. It is capped, since in a small graph even a poor pair has no rival."""
    return np.asarray(3 * np.minimum(margins(rows, scores), np.minimum(scores / 2, 0.3)))


def _task_features(
    source: Graph, sources: Ints, target: Graph, targets: Ints, certain: Ints, alike: Floats
) -> dict[str, Floats]:
    """Tell, per family, how likely an entity is to have a partner at all. That varies widely between tasks."""
    families = source.families[sources]
    is_best = np.minimum(margins(sources, alike), margins(targets, alike)) > 0

    def count(members: Ints, weights: Floats | None = None) -> Floats:
        return np.bincount(members, weights, len(Family)).astype(np.float32)

    sizes, settled = (
        np.sort([count(graph.families) for graph in (source, target)], axis=0),
        count(source.families[certain]),
    )
    strong = count(families[is_best & (alike >= _STRONG_LIKENESS)])
    return {
        "task.overlap": np.minimum((settled + strong + 1) / (sizes[0] + 4), 1)[families],
        "task.overlap_of_larger": np.minimum((settled + strong + 1) / (sizes[1] + 4), 1)[families],
        "task.strong_among_rest": np.minimum((strong + 0.5) / (np.maximum(sizes[0] - settled, 0) + 5), 1)[families],
        PARTIALLY_LABELLED: np.zeros(len(sources), np.float32),
    }


def _kinds(source: Graph, sources: Ints, target: Graph, targets: Ints) -> dict[str, Floats]:
    is_object, is_data = (
        [
            np.array([entity.kind is kind for entity in graph])[rows]
            for graph, rows in ((source, sources), (target, targets))
        ]
        for kind in (Kind.OBJECT_PROPERTY, Kind.DATA_PROPERTY)
    )
    flags = {
        "kinds.property": source.families[sources] == Family.PROPERTY,
        IS_INSTANCE: source.families[sources] == Family.INSTANCE,
        "kinds.object_with_data": (is_object[0] & is_data[1]) | (is_data[0] & is_object[1]),
    }
    return {name: values.astype(np.float32) for name, values in flags.items()}
