"""Further tasks, made from the given ones, for situations that references seldom cover."""

import random
import string
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ontolink.data.graph import Entity, Family, Graph, Kind, Name
from ontolink.data.languages import needs_multilingual
from ontolink.matching.training.excerpts import paraphrases, translations
from ontolink.matching.training.sampled_tasks import SampledTask
from ontolink.matching.training.short_lists import short_lists

_SMALL_ENTITIES = 4500
_LARGE_ENTITIES = 25_000
_STAND_IN_WEIGHT = 0.15
_OVERLAPS = (0.2, 0.5, 0.8, 1.0)
_SPACES_IN_A_LONG_LABEL = 3
_ONE_TO_ONE_SHARE = 0.95
_ORPHANED_SHARE = 0.2
_CITING_SHARE = 0.08
_WRONG_CITATIONS = 0.15
_LOST_SHARE = 0.35
_CODED_SHARE = 0.75
_CODE_SUFFIXES = ("", "", "", "", "", "B", "/SL")
_LETTERS_OF_A_SERIES = 8


def tasks_for_tuning(tasks: Sequence[SampledTask], seed: int) -> Iterator[SampledTask]:
    """Yield each task, and a thinned copy."""
    chance = random.Random(seed)
    for task in tasks:
        yield from (with_rivals_if_many(task), thinned(task, chance))


def tasks_from_scratch(
    tasks: Sequence[SampledTask], vocabularies: Iterable[Graph], is_english: bool, seed: int
) -> Iterator[SampledTask]:
    """Yield all that a new checkpoint learns from: the tasks, their variants, and excerpts of every graph."""
    chance, graphs = random.Random(seed), dict[tuple[str, int], Graph]()
    for task in tasks:
        yield from _english_variants(task, chance) if is_english else _multilingual_variants(task, chance)
        graphs |= {(graph.iri, len(graph)): graph for graph in (task.source, task.target)}
    learnt = set[str]()
    for vocabulary in vocabularies if is_english else ():
        learnt.update(entity.label for entity in vocabulary)
        yield from paraphrases(vocabulary, chance, is_vocabulary=True)
        yield from short_lists(vocabulary, chance, is_vocabulary=True)
    for graph in graphs.values():
        if not is_english:
            yield from translations(graph, chance)
        # The name model knows a vocabulary's synonyms by heart, also where a task has that vocabulary as a graph.
        elif 2 * sum(entity.label in learnt for entity in graph) < len(graph) or len(graph) < _LARGE_ENTITIES:
            yield from paraphrases(graph, chance)
            yield from short_lists(graph, chance)


def _english_variants(task: SampledTask, chance: random.Random) -> Iterator[SampledTask]:
    if needs_multilingual(task.source, task.target):
        yield with_shared_names(task, chance)
        return
    yield task
    if (many := with_rivals_if_many(task)).many:
        yield replace(many, name=f"{task.name}, with rivals")
    if len(task.source) + len(task.target) < _LARGE_ENTITIES:
        yield thinned(task, chance)
    if task.is_fully_labelled and all(task.source[iri].kind is Kind.INSTANCE for iri in task.sample.sources):
        for share in _OVERLAPS:
            yield with_overlap(task, share, chance)
            # Codes are for the long labels of products; short ones, such as people's names, never have any.
            if np.median([task.source[iri].label.count(" ") for iri in task.sample.sources]) >= _SPACES_IN_A_LONG_LABEL:
                yield (coded := with_model_codes(with_overlap(task, share, chance), chance))
                yield with_words_lost(chance.choice((coded, with_overlap(task, share, chance))), chance)


def _multilingual_variants(task: SampledTask, chance: random.Random) -> Iterator[SampledTask]:
    """Small English tasks stand in for those in one other language. The encoder is too slow for large ones."""
    if not needs_multilingual(task.source, task.target):
        if len(task.source) + len(task.target) > _SMALL_ENTITIES:
            return
        task = replace(task, weight=_STAND_IN_WEIGHT)
    yield from (with_rivals_if_many(task), thinned(task, chance))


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


def with_overlap(task: SampledTask, share: float, chance: random.Random) -> SampledTask:
    """Keep only the instances of the sampled pairs, and take one side from all but `share` of those pairs.

    Every pair outside the new reference is then known to be wrong, and the share of entities with a partner is chosen.
    """
    kept: tuple[set[str], set[str]] = set(), set()
    for pair in sorted(task.sample.pairs()):
        for side in (0, 1) if chance.random() < share else (chance.randrange(2),):
            kept[side].add(pair[side])
    source, target = (
        graph.only(entity.iri in iris or entity.kind.family is not Family.INSTANCE for entity in graph)
        for graph, iris in zip((task.source, task.target), kept, strict=True)
    )
    reference = task.sample.between(source, target)
    return SampledTask(source, target, reference, reference, False, f"{task.name}, overlap {share}", task.track)


def with_shared_names(task: SampledTask, chance: random.Random) -> SampledTask:
    """Give half of the sampled sources their partner's names, so that a bilingual task stands for an English one.

    Only the rest are then in doubt, and they teach what matched neighbours are worth where names say little.
    """
    partners = {source: target for source, target in sorted(task.sample.pairs()) if chance.random() < 0.5}
    entities = (
        replace(entity, names=task.target[partners[entity.iri]].names) if entity.iri in partners else entity
        for entity in task.source
    )
    return replace(task, source=task.source.with_entities(entities))


def with_model_codes(task: SampledTask, chance: random.Random) -> SampledTask:
    """Add made-up model codes to some labels, punctuated differently on the two sides. Few public tasks have any.

    Partners get the same code, apart from a suffix now and then. Entities whose labels begin alike get like codes.
    """
    codes = {entity.iri: _code(entity, chance) for entity in task.source}
    partners = {target: codes[source] for source, target in sorted(task.sample.pairs())}
    sides = codes, {entity.iri: partners.get(entity.iri) or _code(entity, chance) for entity in task.target}

    def coded(entity: Entity, parts: tuple[str, str]) -> Entity:
        if not entity.names or chance.random() > _CODED_SHARE:
            return entity
        code = chance.choice(("", "", "-", " ")).join(parts) + chance.choice(_CODE_SUFFIXES)
        words = entity.label.split()
        words.insert(chance.choice((1, len(words))), code)
        return replace(entity, names=(Name(" ".join(words)),))

    source, target = (
        graph.with_entities(coded(entity, side[entity.iri]) for entity in graph)
        for graph, side in zip((task.source, task.target), sides, strict=True)
    )
    return replace(task, source=source, target=target, name=f"{task.name}, with codes")


def _code(entity: Entity, chance: random.Random) -> tuple[str, str]:
    series = random.Random(entity.label[:_LETTERS_OF_A_SERIES].casefold())
    return "".join(series.choices(string.ascii_uppercase, k=3)), f"{series.randrange(1, 100)}{chance.randrange(100):02}"


def with_words_lost(task: SampledTask, chance: random.Random) -> SampledTask:
    """Take words from the target's labels and drop its descriptions, as a terser source would.

    How alike two records of one thing are differs from source to source, and the model must not count on one level.
    """

    def terse(entity: Entity) -> Entity:
        words = [word for word in entity.label.split() if chance.random() > _LOST_SHARE] or [entity.label]
        return replace(entity, names=(Name(" ".join(words)),), definitions=()) if entity.names else entity

    return replace(task, target=task.target.with_entities(map(terse, task.target)), name=f"{task.name}, terse")
