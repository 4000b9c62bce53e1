"""Matching tasks cut out of single graphs. Unlike public references, theirs are complete and right."""

import random
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ontolink.base.text import FUNCTION_WORDS, words
from ontolink.data.alignment import Alignment, Correspondence
from ontolink.data.graph import Entity, Graph, Name, Scope
from ontolink.data.held_out import is_held_out
from ontolink.matching.training.sampled_tasks import SampledTask

PARAPHRASES, TRANSLATIONS = "paraphrases", "translations"
# Few graphs are multilingual, so each must count for more.
_WEIGHTS = {PARAPHRASES: 1.0, TRANSLATIONS: 1.5}
_PARAPHRASES_PER_GRAPH = 12
_TRANSLATIONS_PER_GRAPH = 48
_MIN_ENTITIES = 40
_SIZES = (80, 200, 400, 800)
_MAX_NEIGHBOURS_FOLLOWED = 70
_MAX_SYNONYMS_KEPT = 4
_CONVENTIONAL_SHARES = (0, 0, 0.15, 0.3)
_MANY_SHARE = 0.4
_SECOND_PARTNER_SHARE = 0.15
_BRIDGED_SHARE = 0.2
_OTHER_SCRIPT_SHARE = 0.4
_TO_OTHER_SCRIPT = {ord("a") + place: ord("\N{CYRILLIC SMALL LETTER A}") + place for place in range(26)}


class _Named(NamedTuple):
    """An entity, with its names in each of the two excerpts."""

    entity: Entity
    names: tuple[tuple[Name, ...], tuple[Name, ...]]


def translations(graph: Graph, chance: random.Random) -> Iterator[SampledTask]:
    """Match excerpts of a multilingual graph in one language with overlapping excerpts in another.

    Such graphs are mostly in Latin letters, so some excerpts are made to look as if they were in another script.
    """
    counts = Counter(tag for entity in graph for tag in {name.language for name in entity.names} if tag)
    languages = sorted(tag for tag, entities in counts.items() if entities >= _MIN_ENTITIES)
    for _ in range(_TRANSLATIONS_PER_GRAPH if len(languages) > 1 else 0):
        left, right = chance.sample(languages, 2)
        region = _region(graph, chance.choice(_SIZES[:3]), lambda _: True, chance)
        named = [_Named(entity, (_labels(entity, left), _labels(entity, right))) for entity in region]
        if task := _split(graph, [entry for entry in named if all(entry.names)], TRANSLATIONS, chance):
            if chance.random() < _OTHER_SCRIPT_SHARE:
                # Only spelling is compared by these keys; the encoder still reads the real names.
                task.source.name_table.keys = [key.translate(_TO_OTHER_SCRIPT) for key in task.source.name_table.keys]
            yield task


def paraphrases(graph: Graph, chance: random.Random, *, is_vocabulary: bool = False) -> Iterator[SampledTask]:
    """Match excerpts of a graph under its labels with overlapping excerpts in which some entities go by a synonym.

    Of a vocabulary that the name model learnt from, only the held-out entities are renamed, and their parents kept.
    """
    has_synonyms = sum(bool(_synonyms(entity)) for entity in graph) > len(graph) / 10
    for _ in range(_PARAPHRASES_PER_GRAPH if has_synonyms else 0):
        renamed_share, keeps_synonyms = chance.uniform(0.2, 1), chance.random() < 0.5
        region = _region(graph, chance.choice(_SIZES), is_held_out if is_vocabulary else lambda _: True, chance)
        parents = {parent for entity in region for parent in entity.parents if parent in graph}
        conventional_share, subject = chance.choice(_CONVENTIONAL_SHARES), _subject(region)
        named, seconds, is_many = [], {}, chance.random() < _MANY_SHARE
        for entity in [*region, *(graph[iri] for iri in sorted(parents - {entity.iri for entity in region}))]:
            left = right = _labels(entity, "", "en")
            synonyms = _synonyms(entity) if is_held_out(entity) or not is_vocabulary else []
            chance.shuffle(synonyms)
            if synonyms and chance.random() < renamed_share:
                right = (Name(synonyms.pop().text),)
            elif left and chance.random() < conventional_share:
                right = (Name(_by_convention(graph, entity, subject, chance)),)
            if left and is_many and synonyms and chance.random() < _SECOND_PARTNER_SHARE:
                seconds[f"0:{entity.iri}"] = Name(synonyms.pop().text)
            if left:
                named.append(_Named(entity, (left, (*right, *synonyms[: _MAX_SYNONYMS_KEPT * keeps_synonyms]))))
        if task := _split(graph, named, PARAPHRASES, chance):
            yield _with_second_partners(task, seconds) if is_many else task


def _subject(region: list[Entity]) -> str:
    """Return the commonest word of some entities' labels."""
    counts = Counter(word for entity in region for word in words(entity.label) if word not in FUNCTION_WORDS)
    return max(counts, key=counts.__getitem__, default="")


def _by_convention(graph: Graph, entity: Entity, subject: str, chance: random.Random) -> str:
    """Rename as ontologies do in which the context goes without saying, or in which it is always said.

    In one about wine, "wine cellar" is "cellar". Under "building", "cellar" is "cellar building".
    """
    own = words(entity.label)
    above = [word for iri in entity.parents[:1] if iri in graph for word in words(graph[iri].label)]
    if chance.random() < 0.5:
        renamed = [word for word in own if word != subject] if subject in own else [subject, *own]
    else:
        renamed = [word for word in own if word not in above] if set(own) & set(above) else [*own, *above]
    return " ".join(renamed or own)


def _with_second_partners(task: SampledTask, names: dict[str, Name]) -> SampledTask:
    """Make a task for `--cardinality many`, in which the source holds some concepts twice, under two names."""
    twins = {
        pair: replace(task.source[pair[0]], iri=f"{pair[0]} again", names=(names[pair[0]],))
        for pair in sorted(task.sample.pairs())
        if pair[0] in names
    }
    reference = task.reference.union(Alignment(Correspondence(twin.iri, pair[1]) for pair, twin in twins.items()))
    source = task.source.with_entities([*task.source, *twins.values()])
    return replace(task, source=source, reference=reference, sample=reference, many=True)


def _labels(entity: Entity, *languages: str) -> tuple[Name, ...]:
    return tuple(name for name in entity.names if name.language in languages and name.scope is Scope.LABEL)[:1]


def _synonyms(entity: Entity) -> list[Name]:
    return [name for name in entity.names if name.scope is Scope.EXACT and name.language in ("", "en")]


def _region(graph: Graph, size: int, is_wanted: Callable[[Entity], bool], chance: random.Random) -> list[Entity]:
    """Walk outwards from a random entity, and from another where that leads nowhere, until there are enough."""
    edges, found = graph.neighbours, list[Entity]()
    seen, pending = set[int](), deque[int]()
    for start in chance.sample(range(len(graph)), min(len(graph), 20 * size)):
        pending.append(start)
        while pending and len(found) < size:
            if (row := pending.popleft()) not in seen:
                seen.add(row)
                found += filter(is_wanted, [graph.entities[row]])
                neighbours = edges.indices[edges.indptr[row] : edges.indptr[row + 1]].tolist()
                pending += chance.sample(neighbours, min(len(neighbours), _MAX_NEIGHBOURS_FOLLOWED))
    return found


def _split(graph: Graph, named: list[_Named], track: str, chance: random.Random) -> SampledTask | None:
    """Deal entities to two graphs. How much they overlap, their sizes and the edges that they keep all vary."""
    if len(named) < _MIN_ENTITIES:
        return None
    overlap, left_share = chance.uniform(0.05, 0.9), chance.choice((0.02, 0.2, 0.5, 0.5, 0.8))
    sides = [(0, 1) if chance.random() < overlap else (int(chance.random() > left_share),) for _ in named]
    cited = _bridged([entry.names[0][0].text == entry.names[1][0].text for entry in named], chance)
    graphs = []
    for side in (0, 1):
        members = {entry.entity.iri for entry, dealt in zip(named, sides, strict=True) if side in dealt}
        edge_share = chance.choice((0, 0.4, 0.7, 0.7, 0.9))
        entities = [
            Entity(
                f"{side}:{entity.iri}",
                entity.kind,
                names[side],
                cross_references=(f"bridge:{entity.iri}",) if cites else (),
                parents=tuple(
                    f"{side}:{iri}" for iri in _above(graph, entity, members) if chance.random() < edge_share
                ),
            )
            for (entity, names), cites in zip(named, cited, strict=True)
            if entity.iri in members
        ]
        graphs.append(Graph(entities))
    shared = (entry.entity.iri for entry, dealt in zip(named, sides, strict=True) if len(dealt) == 2)
    reference = Alignment(Correspondence(f"0:{iri}", f"1:{iri}") for iri in shared)
    name = f"{track} of {graph.name}"
    return SampledTask(graphs[0], graphs[1], reference, reference, False, name, name, weight=_WEIGHTS[track])


def _above(graph: Graph, entity: Entity, members: set[str]) -> list[str]:
    """Return an entity's parents among the members, or its grandparents in place of those that are left out."""
    parents = [iri for iri in entity.parents if iri in graph]
    lifted = [iri for parent in parents if parent not in members for iri in graph[parent].parents]
    return [iri for iri in dict.fromkeys([*parents, *lifted]) if iri in members]


def _bridged(has_one_name: list[bool], chance: random.Random) -> list[bool]:
    """In some excerpts, mark the entities that a third ontology knows. It joins equal names more often than others."""
    coverage = chance.uniform(0.5, 1) * (chance.random() < _BRIDGED_SHARE)
    return [chance.random() < coverage * (1 if is_equal else 0.6) for is_equal in has_one_name]
