"""Further tasks, made from the given ones, for situations that references seldom cover."""

import random
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from ontolink.data.alignment import Alignment, Correspondence
from ontolink.data.graph import Entity, Family, Graph, Name, Scope
from ontolink.matching.training.sampled_tasks import SampledTask

TRACKS = PARAPHRASES, TRANSLATIONS = "paraphrases", "translations"

_ONE_TO_ONE_SHARE = 0.95
_ORPHANED_SHARE = 0.2
_CITING_SHARE = 0.08
_WRONG_CITATIONS = 0.15
_BRIDGED_SHARE = 0.25
_OTHER_SCRIPT_SHARE = 0.4
_TO_OTHER_SCRIPT = {ord("a") + place: ord("\N{CYRILLIC SMALL LETTER A}") + place for place in range(26)}
_PARAPHRASES_PER_GRAPH = 24
_TRANSLATIONS_PER_GRAPH = 48
_EXCERPT_ENTITIES = 260
_MIN_EXCERPT_ENTITIES = 40


def with_rivals_if_many(task: SampledTask) -> SampledTask:
    """Keep the rivals of certain pairs where the sample gives many entities a second partner."""
    sample = task.sample
    return replace(task, many=min(len(set(sample.sources)), len(set(sample.targets))) < _ONE_TO_ONE_SHARE * len(sample))


def thinned(task: SampledTask, chance: random.Random) -> SampledTask:
    """Remove one entity of some sampled pairs, and let some of the others cite each other or a common identifier.

    A partial reference labels only entities that have a partner; the orphans teach that many have none. Few public
    tasks have cross-references, so these stand in for them, wrong ones included.
    """
    graphs = task.source, task.target
    removed: tuple[set[str], set[str]] = set(), set()
    citations: tuple[dict[str, str], dict[str, str]] = {}, {}
    for number, pair in enumerate(sorted(task.sample.pairs())):
        draw, side = chance.random(), chance.randrange(2)
        if draw < 2 * _ORPHANED_SHARE:
            removed[side].add(pair[side])
        elif draw > 1 - _CITING_SHARE and task.source[pair[0]].kind.family is Family.CLASS:
            cited = pair[1 - side]
            if chance.random() < _WRONG_CITATIONS:
                cited = chance.choice(graphs[1 - side][cited].parents or (cited,))
            if chance.random() < 0.5:
                citations[1 - side][cited] = cited = f"shared:{number}"
            citations[side][pair[side]] = cited
    source, target = (
        graph.with_entities(
            (
                replace(entity, cross_references=(*entity.cross_references, cites[entity.iri]))
                if entity.iri in cites
                else entity
                for entity in graph
                if entity.iri not in gone
            ),
        )
        for graph, gone, cites in zip(graphs, removed, citations, strict=True)
    )
    return replace(task, source=source, target=target, name=f"{task.name}, thinned")


def translations(graph: Graph, chance: random.Random) -> Iterator[SampledTask]:
    """Match excerpts of a multilingual graph in one language with overlapping excerpts in another.

    Such graphs are mostly in Latin letters, so some excerpts are made to look as if they were in another script.
    """
    counts = Counter(tag for entity in graph for tag in {name.language for name in entity.names} if tag)
    languages = sorted(tag for tag, entities in counts.items() if entities >= _MIN_EXCERPT_ENTITIES)
    for _ in range(_TRANSLATIONS_PER_GRAPH if len(languages) > 1 else 0):
        left, right = chance.sample(languages, 2)
        if task := _excerpts(graph, _label_in(left), _label_in(right), TRANSLATIONS, chance):
            if chance.random() < _OTHER_SCRIPT_SHARE:
                # Only spelling is compared by these keys; the encoder still reads the real names.
                task.source.name_table.keys = [key.translate(_TO_OTHER_SCRIPT) for key in task.source.name_table.keys]
            yield task


def paraphrases(graph: Graph, chance: random.Random) -> Iterator[SampledTask]:
    """Match excerpts of a graph under its labels with overlapping excerpts in which some go by a synonym."""

    def renamed(entity: Entity) -> Name | None:
        synonyms = [name for name in entity.names if name.scope is Scope.EXACT and name.language in ("", "en")]
        return Name(chance.choice(synonyms).text) if synonyms else _label_in("", "en")(entity)

    has_synonyms = sum(any(name.scope is Scope.EXACT for name in entity.names) for entity in graph) > len(graph) / 5
    for number in range(_PARAPHRASES_PER_GRAPH if has_synonyms else 0):
        if task := _excerpts(graph, _label_in("", "en"), renamed, PARAPHRASES, chance):
            yield replace(task, stands_for_large=number % 3 > 0)


def _label_in(*languages: str) -> Callable[[Entity], Name | None]:
    return lambda entity: next(
        (name for name in entity.names if name.language in languages and name.scope is Scope.LABEL), None
    )


def _excerpts(
    graph: Graph,
    left: Callable[[Entity], Name | None],
    right: Callable[[Entity], Name | None],
    track: str,
    chance: random.Random,
) -> SampledTask | None:
    """Split a connected part of a graph in two, with a random overlap, and with some edges lost on each side."""
    named = [entity for entity in _region(graph, chance) if left(entity) and right(entity)]
    if len(named) < _MIN_EXCERPT_ENTITIES:
        return None
    overlap = chance.uniform(0.1, 0.6)
    sides = [(0, 1) if chance.random() < overlap else (chance.randrange(2),) for _ in named]
    names = [(left(entity), right(entity)) for entity in named]
    cited = _bridged([len({name.text for name in pair if name}) == 1 for pair in names], chance)
    source, target = (
        Graph(
            Entity(
                f"{side}:{entity.iri}",
                entity.kind,
                tuple(filter(None, [name[side]])),
                cross_references=(f"bridge:{entity.iri}",) if cites else (),
                parents=tuple(f"{side}:{parent}" for parent in entity.parents if chance.random() < 0.7),
            )
            for entity, name, cites, chosen in zip(named, names, cited, sides, strict=True)
            if side in chosen
        )
        for side in (0, 1)
    )
    shared = (entity.iri for entity, chosen in zip(named, sides, strict=True) if len(chosen) == 2)
    reference = Alignment(Correspondence(f"0:{iri}", f"1:{iri}") for iri in shared)
    return SampledTask(source, target, reference, reference, False, f"{track} of {graph.name}", track)


def _bridged(has_one_name: list[bool], chance: random.Random) -> list[bool]:
    """In some excerpts, mark the entities that a third ontology knows. It joins equal names more often than others."""
    coverage = chance.uniform(0.5, 1) * (chance.random() < _BRIDGED_SHARE)
    return [chance.random() < coverage * (1 if is_equal else 0.6) for is_equal in has_one_name]


def _region(graph: Graph, chance: random.Random) -> list[Entity]:
    start = chance.randrange(len(graph))
    seen, pending = {start: None}, deque([start])
    while pending and len(seen) < _EXCERPT_ENTITIES:
        neighbours = graph.neighbours[[pending.popleft()]].indices.tolist()
        fresh = [row for row in chance.sample(neighbours, min(len(neighbours), 70)) if row not in seen]
        seen.update(dict.fromkeys(fresh))
        pending.extend(fresh)
    return [graph.entities[row] for row in seen]
