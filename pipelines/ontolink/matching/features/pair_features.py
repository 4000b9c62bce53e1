"""The named features of candidate pairs. The part before the dot is the feature's group."""

import numpy as np

from ontolink.base.arrays import Bools, Floats, Ints, margins, ranks_within, sigmoid
from ontolink.base.machine import in_background
from ontolink.data.alignment import Alignment
from ontolink.data.graph import Family
from ontolink.matching.features.base_rate import base_rates
from ontolink.matching.features.codes import code_evidence
from ontolink.matching.features.contents import content_evidence, content_likeness, unshared_references
from ontolink.matching.features.ends import end_evidence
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
from ontolink.matching.features.meaning import Meanings, NameMeanings, log_odds
from ontolink.matching.features.name_comparison import name_evidence
from ontolink.matching.features.name_pairs import NamePairs
from ontolink.matching.features.records import column_weights
from ontolink.matching.features.structure import Anchored
from ontolink.matching.features.surroundings import SURROUNDING_FEATURES, surrounding_evidence
from ontolink.service.problem import IS_INSTANCE

FEATURE_VERSION = 2
"""Raise it on dropping a feature, or on changing what one means."""
NAME_MODEL_FEATURES = (
    *("meaning.nearest", "meaning.labels", "meaning.swapped_words", *SURROUNDING_FEATURES),
    *("head.same", "head.hierarchical", "head.contrast", "head.opposed", "head.swapped_words"),
    *("margins.head_worse", "margins.head_better", "task.mixture"),
)
"""The features that only English tasks have."""
ENCODER_FEATURES = ("meaning.cosine", "meaning.present", "meaning.across_scripts", "margins.meaning_across_scripts")
"""The features that only tasks in other languages have."""
IS_PROPERTY = "task.properties"
PARTIALLY_LABELLED = "task.partially_labelled"
"""Always 0 in a match. Training sets it where only entities that have a partner are labelled, so that this feature,
and not the others, learns that the best candidate is then nearly always right."""

_RESPELT_LOG_ODDS = 5.0
_LIKELY_LOG_ODDS = 1.4
_SURE_LOG_ODDS = 2.0
# Log-odds are divided by these before they are squashed, so that a lead among two high scores still shows.
_HEAD_MARGIN_SCALE = 3
_COLUMN_MARGIN_SCALE = 6
_ASSIGNMENT_ROUNDS = 4
_TIES_WITH_CERTAIN = 0.9
# A pair that the encoder did not see counts like one of this cosine.
_NEUTRAL_COSINE = 0.7


def pair_features(
    names: NamePairs, sources: Ints, targets: Ints, alignment: Alignment, certain: Anchors, meanings: Meanings | None
) -> dict[str, Floats]:
    """Describe each row of an alignment. No feature tells the source from the target, so the direction is free.

    Without `meanings`, the names are not English, and the rows carry the cosines of a multilingual encoder.
    """
    source, target = names.graphs
    contents, cosines = content_evidence(source, sources, target, targets), evidence_column(alignment, MEANING)
    by_model = _by_encoder(np.full(len(sources), np.nan) if meanings else cosines)
    if meanings:
        read = NameMeanings(meanings, names, sources, targets)
        # The server works while this process compares the spellings.
        asked, cosines = in_background(lambda: _by_name_model(meanings, read, names, sources, targets)), read.nearest
    alike = likeness(name_likeness := names.best(names.likeness), content_likeness(contents), cosines)
    earlier = evidence_column(alignment, ROUGH_SCORE)
    anchors = with_likely_anchors(certain, sources, targets, np.where(np.isnan(earlier), alike, earlier))
    lead = np.minimum(margins(sources, alike), margins(targets, alike))
    weights, families = column_weights(source, sources, target, targets, anchors), source.families[sources]
    columns = {
        **name_evidence(names, sources, targets, certain, lead >= 0),
        **by_model,
        **contents,
        **code_evidence(source, sources, target, targets),
        **end_evidence(source, sources, target, targets, anchors),
        **Anchored(source, target, anchors).evidence(sources, targets),
        "columns.agreement": np.log1p(weights.agreement),
        "columns.conflict": np.log1p(weights.conflict),
        "columns.total": weights.agreement - weights.conflict,
        "references.unshared": unshared_references(source, target, certain, contents["references.shared"]),
        IS_INSTANCE: families == Family.INSTANCE,
        IS_PROPERTY: families == Family.PROPERTY,
        PARTIALLY_LABELLED: np.zeros(len(sources)),
    }
    if meanings:
        columns |= asked.result()
    same = columns["head.same"]
    if meanings:
        # The head reads word pieces, to which a slip of one letter, a missing space or initials are another word.
        is_respelt = columns["names.misspelt"] + columns["names.equal_without_spaces"] > columns["differences.numbers"]
        is_respelt |= (columns["names.initials"] > 0) & (columns["names.wording"] > 0)
        is_respelt &= columns["differences.only_acronyms"] == 0
        same = columns["head.same"] = np.where(is_respelt, np.maximum(same, _RESPELT_LOG_ODDS), same)
        # Like spelling misleads where names share some words and swap another: front light and rear light. Instances'
        # names are left out, since the words that they swap are mostly not in any vocabulary.
        is_swap = (columns["names.wording"] > 0) & (columns["names.fewer_extra_words"] > 0)
        columns["head.contrast"] *= is_swap & ~is_respelt & ~columns[IS_INSTANCE]
        columns["differences.only_acronyms"] *= same < 0
        # Opposites are the pairs of which the head is surest, and that a probability no longer tells apart.
        columns["head.opposed"] = (log_odds(columns["head.contrast"]) - _SURE_LOG_ODDS).clip(0)
    columns |= base_rates(source, sources, target, certain[0], alike, lead, same)
    # Graphs that share most properties are versions of one schema, whose ends have merely been redrawn.
    for name in ("ends.domains_differ", "ends.ranges_differ"):
        columns[name] = columns[name] * (1 - columns["task.overlap"])
    rough = rough_scores(alike, columns["structure.support"])
    compared = {
        "overall": rough,
        "names": name_likeness,
        "meaning": np.nan_to_num(cosines).clip(0),
        "head": sigmoid(same / _HEAD_MARGIN_SCALE),
        "values": np.maximum(columns["values.with_parts"], columns["values.label"]),
        "columns": sigmoid(columns["columns.total"] / _COLUMN_MARGIN_SCALE),
        "support": columns["structure.support"],
    }
    columns |= _margins(compared, sources, targets, certain)
    # Across scripts spelling says nothing either way, and the multilingual encoder has to stand in for it.
    columns["margins.meaning_across_scripts"] = columns["names.other_script"] * columns["margins.meaning_worse"]
    columns["meaning.across_scripts"] = columns["names.other_script"] * columns["meaning.cosine"]
    columns["margins.assigned"] = _assigned(sources, targets, rough, families == Family.INSTANCE)
    # One by one, so that a large task never holds every column twice. Flags stay as small as they are.
    for name, column in columns.items():
        columns[name] = column if column.itemsize == 1 else column.astype(np.float32, copy=False)
    return columns


def _by_name_model(
    meanings: Meanings, read: NameMeanings, names: NamePairs, sources: Ints, targets: Ints
) -> dict[str, Floats]:
    columns = read.evidence()
    is_likely = columns["head.same"] > _LIKELY_LOG_ODDS
    return columns | surrounding_evidence(meanings, names.graphs, sources, targets, read.has_a_chance, is_likely)


def _by_encoder(cosines: Floats) -> dict[str, Floats]:
    """Return the encoder's features, and stand-ins for the name model's, so that any checkpoint can score any task."""
    is_read, nothing = ~np.isnan(cosines), np.zeros(len(cosines), np.float32)
    read = np.where(is_read, cosines, _NEUTRAL_COSINE)
    stand_ins = dict.fromkeys(NAME_MODEL_FEATURES, nothing) | {"meaning.nearest": read, "meaning.labels": read}
    return stand_ins | {"meaning.cosine": read, "meaning.present": is_read.astype(np.float32)}


def _assigned(sources: Ints, targets: Ints, scores: Floats, is_instance: Bools) -> Bools:
    """Mark the pairs of instances that are each other's best, once the clearer pairs have taken their partners."""
    is_assigned, rows = np.zeros(len(sources), bool), np.flatnonzero(is_instance)
    for _ in range(_ASSIGNMENT_ROUNDS):
        best = rows[np.minimum(margins(sources[rows], scores[rows]), margins(targets[rows], scores[rows])) > 0]
        is_assigned[best] = True
        rows = rows[~np.isin(sources[rows], sources[best]) & ~np.isin(targets[rows], targets[best])]
    return is_assigned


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
