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
        "meaning.cosine": np.nan_to_num(meaning),
        "meaning.present": (~np.isnan(meaning)).astype(np.float32),
        "task.overlap": _overlap(source, target, anchors[0])[source.families[sources]],
    }
    columns["overall.score"] = rough_scores(alike, columns["structure.support"])
    compared = {
        "overall": columns["overall.score"],
        "names": columns["names.likeness"],
        "meaning": columns["meaning.cosine"].clip(0),
        "values": columns["values.with_parts"],
        "support": columns["structure.support"],
    }
    for name, scores in compared.items():
        worse, better = np.sort([_lead(rows, scores, floor=0.5 * scores) for rows in (sources, targets)], axis=0)
        columns[f"margins.{name}_worse"], columns[f"margins.{name}_better"] = worse, better
    worse, better = np.sort([1 / (1 + ranks_within(rows, compared["overall"])) for rows in (sources, targets)], axis=0)
    columns |= {"margins.rank_worse": worse, "margins.rank_better": better}
    return columns | _combinations(columns)


def _combinations(columns: dict[str, Floats]) -> dict[str, Floats]:
    """The first pass is linear, so it has to be told where one feature's meaning depends on another."""
    lead, spelled_alike = columns["margins.overall_worse"], columns["names.extra_words_alike"]
    excuses = (columns["structure.extra_words_in_context"], columns["substitutions.balance"], 2 * spelled_alike - 1)
    return {
        "margins.clear_and_strong": 3 * lead.clip(0) * (columns["overall.score"] - 0.5).clip(0),
        "margins.behind": (-lead).clip(0),
        "names.spelling_variant": 2.5 * (spelled_alike - 0.6).clip(0),
        "names.unexplained_words": columns["names.heavier_extra_words"]
        * np.prod([1 - excuse.clip(0) for excuse in excuses], axis=0),
        "ends.domain_and_name": 2 * columns["ends.domains"] * columns["names.likeness"],
    }


def _lead(rows: Ints, scores: Floats, floor: Floats) -> Floats:
    """Return the lead over the best rival. It is capped, since in a small graph even a poor pair has no rival."""
    return np.asarray(3 * np.minimum(margins(rows, scores), np.minimum(floor, 0.3)))


def _overlap(source: Graph, target: Graph, anchored: Ints) -> Floats:
    """Return, per family, the share of the smaller graph that is anchored: the odds of having a partner at all."""
    sizes = np.minimum(*(np.bincount(graph.families, minlength=len(Family)) for graph in (source, target)))
    return np.asarray(np.minimum((np.bincount(source.families[anchored], minlength=len(Family)) + 1) / (sizes + 4), 1))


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
        "kinds.instance": source.families[sources] == Family.INSTANCE,
        "kinds.object_with_data": (is_object[0] & is_data[1]) | (is_data[0] & is_object[1]),
    }
    return {name: values.astype(np.float32) for name, values in flags.items()}
