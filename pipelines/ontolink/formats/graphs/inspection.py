"""Tells what ontolink finds in a file."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ontolink.data.graph import Entity, Graph, Kind
from ontolink.data.languages import main_language
from ontolink.formats.graphs.read import GraphSource, read_quietly

_SAMPLES_PER_KIND = 3
_NAMES_SHOWN = 4


def inspect(source: GraphSource) -> str:
    """Describe how a file is read, as the text that `ontolink inspect` prints.

    It gives each column's use, the entities by kind, their names and languages, and what was skipped or guessed.
    """
    graph = read_quietly(source)
    names = [name for entity in graph for name in entity.names]
    contents = {
        "a name": sum(bool(entity.names) for entity in graph),
        **{
            field.replace("_", "-"): sum(bool(getattr(entity, field)) for entity in graph)
            for field in (
                "definitions",
                "parents",
                "cross_references",
                "types",
                "domains",
                "ranges",
                "relations",
                "values",
            )
        },
    }
    sections = {
        "Entities": Counter(str(entity.kind) for entity in graph),
        "Entities with": contents,
        "Names by scope": Counter(name.scope.name.lower() for name in names),
        "Names came from": graph.origin.name_sources,
        f"Languages (matched as: {main_language(graph)})": Counter(name.language or "no tag" for name in names),
    }
    lines = [f"{graph.name}: {graph.origin.syntax}, {len(graph):,} entities"]
    lines += [f"{title}: {text!r}" for title, text in (("Ontology", graph.iri), ("Version", graph.version)) if text]
    if uses := graph.origin.column_uses:
        lines += ["", "Columns", *(f"  {use:>15}  {heading!r}" for heading, use in uses.items())]
    for title, counts in sections.items():
        lines += _section(title, counts)
    if notes := graph.origin.notes:
        lines += ["", "Skipped or guessed", *(f"  {n.times:9,}  {n.what}, first {n.example[:200]!r}" for n in notes)]
    lines += ["", "Not fetched", *(f"  {iri!r}" for iri in graph.skipped)] if graph.skipped else []
    return "\n".join([*lines, *_samples(graph)])


def _section(title: str, counts: Mapping[str, int]) -> list[str]:
    rows = [f"  {count:9,}  {what}" for what, count in sorted(counts.items(), key=lambda item: -item[1]) if count]
    return ["", title, *rows] if rows else []


def _samples(graph: Graph) -> Iterator[str]:
    for kind in Kind:
        if entities := [entity for entity in graph if entity.kind is kind]:
            yield from ("", f"Samples: {kind}")
            yield from map(_sample, entities[:: -(-len(entities) // _SAMPLES_PER_KIND)])


def _sample(entity: Entity) -> str:
    # repr keeps control characters in a label from reaching the terminal.
    names = ", ".join(repr(name.text[:60]) for name in entity.names[:_NAMES_SHOWN])
    return f"  {repr(entity.iri)[1:-1]}  {names or '(no name)'}"
