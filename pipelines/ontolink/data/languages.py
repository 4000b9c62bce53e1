"""Decides whether two graphs need the multilingual encoder."""

from collections import Counter

from ontolink.data.graph import Entity, Graph, Scope

_ENTITIES_SAMPLED = 2000
# English labels hold a few accented names; those of other languages in Latin letters, far more.
_MAX_SHARE_NOT_ASCII = 0.12


def _label_languages(entity: Entity) -> set[str]:
    return {name.language for name in entity.names if name.scope is Scope.LABEL}


def main_language(graph: Graph) -> str:
    """Return "en" if most named entities have an English label, else the commonest tag, or "unknown".

    Labels without a tag count as English unless many have letters outside ASCII.
    """
    named = [entity for entity in graph.entities[:: 1 + len(graph) // _ENTITIES_SAMPLED] if entity.names]
    untagged = [entity.label for entity in named if not entity.names[0].language]
    foreign = sum(any(letter.isalpha() and not letter.isascii() for letter in label) for label in untagged)
    assumed = "unknown" if foreign > max(_MAX_SHARE_NOT_ASCII * len(untagged), 1) else "en"
    counts = Counter(tag for entity in named for tag in {tag or assumed for tag in _label_languages(entity)})
    return "en" if 2 * counts["en"] >= len(named) else min(counts, key=lambda tag: (-counts[tag], tag), default="en")


def needs_multilingual(source: Graph, target: Graph) -> bool:
    """Tell whether either graph is mostly not in English, the one language of the default encoder."""
    return {main_language(source), main_language(target)} != {"en"}
