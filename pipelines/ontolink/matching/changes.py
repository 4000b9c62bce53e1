"""What has changed since the known pairs were made: in the graphs, and in the result."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ontolink.data.alignment import EQUIVALENT, INCOMPATIBLE, UNKNOWN, Alignment, Correspondence
from ontolink.data.graph import Graph
from ontolink.data.records import PREDICATES, Record
from ontolink.formats.alignments.curies import Prefixes
from ontolink.matching.fitting import End, FittedPairs, GivenPair, State

logger = logging.getLogger(__name__)

_SHOWN_IN_SUMMARY = 5
_SUMMARIES = {
    "obsolete": (logging.WARNING, "Obsolete   %s known pairs name an obsolete term"),
    "gone": (logging.WARNING, "Gone       %s known pairs name an entity that its graph lacks"),
    "not applied": (logging.WARNING, "Doubted    %s known pairs were not applied"),
    "renamed": (logging.INFO, "Renamed    %s known pairs name an entity that has another label now"),
    "new": (logging.INFO, "New        %s pairs are not among the known ones"),
}


class Change(NamedTuple):
    """One row of the table of changes. `change` is obsolete, gone, not applied, renamed or new."""

    change: str
    source: str
    source_label: str
    relation: str
    target: str
    target_label: str
    detail: str = ""
    replacement: str = ""


def replacements(graph: Graph, identifier: str) -> list[str]:
    """Return the current terms that replace an obsolete one, however many releases lie between them."""
    seen, waiting = {identifier}, [identifier]
    while waiting:
        term = graph.obsolete.get(waiting.pop())
        following = set(term.replaced_by if term else ()) - seen
        seen |= following
        waiting += following
    return sorted(seen - graph.obsolete.keys())


def proposed_replacements(known: FittedPairs, source: Graph, target: Graph, provenance: Record) -> Alignment:
    """Restate each assertion about an obsolete term for its one replacement, unless a curator has decided since."""
    decided = {(pair.cell.source, pair.cell.target) for pair in known.pairs}
    settled = known.usable.pairs() | {pair for pair in known.usable.pairs(INCOMPATIBLE) if not all(pair)}
    settled_sources, settled_targets = {left for left, _ in settled}, {right for _, right in settled}
    proposals, short = [], Prefixes(known.empty.mapping_set.prefixes, source.prefixes, target.prefixes).short
    for cell, left, right, is_trusted in known.pairs:
        if not is_trusted or cell.relation not in PREDICATES or State.OBSOLETE not in (left.state, right.state):
            continue
        sources, targets = replacements(source, cell.source), replacements(target, cell.target)
        if len(sources) != 1 or len(targets) != 1 or sources[0] not in source or targets[0] not in target:
            continue
        is_settled = cell.relation == EQUIVALENT and (cell.source in settled_sources or cell.target in settled_targets)
        if not is_settled and (sources[0], targets[0]) not in decided:
            old = right if right.state is State.OBSOLETE else left
            stated = cell.records[0] if cell.records else {}
            record = {"predicate_id": stated["predicate_id"]} if "predicate_id" in stated else {}
            record |= {
                **provenance,
                "mapping_justification": "semapv:MappingChaining",
                "comment": f"Proposed for review: it replaces the obsolete {short(old.identifier)}",
            }
            pair = sources[0], targets[0]
            proposals.append(Correspondence(*pair, relation=cell.relation, records=(record,)))
    return Alignment(proposals)


def list_changes(known: FittedPairs, source: Graph, target: Graph, result: Alignment) -> list[Change]:
    """Compare the known pairs with the graphs, and the result with the known pairs."""
    prefixes = Prefixes(result.mapping_set.prefixes, result.mapping_set.graph_prefixes)
    contradicted = known.usable.pairs() & known.usable.pairs(INCOMPATIBLE)
    changes = []
    for pair in known.pairs:
        findings = list(_findings(pair, source, target, prefixes))
        if pair.cell.relation == EQUIVALENT and (pair.cell.source, pair.cell.target) in contradicted:
            findings.append(("not applied", "another row rejects this pair", ""))
        ends = [(prefixes.short(end.identifier), end.label) for end in (pair.source, pair.target)]
        changes += [Change(kind, *ends[0], pair.cell.relation, *ends[1], *more) for kind, *more in findings]
    stated = {(pair.cell.source, pair.cell.target, pair.cell.relation) for pair in known.pairs}
    for cell in result.sorted():
        if (cell.source, cell.target, cell.relation) not in stated:
            left, right = result.labels(cell)
            detail = cell.records[0].get("comment", "") if cell.records else f"confidence {cell.confidence:.2f}"
            ids = prefixes.short(cell.source), prefixes.short(cell.target)
            changes.append(Change("new", ids[0], left, cell.relation, ids[1], right, detail))
    return sorted(changes, key=lambda change: list(_SUMMARIES).index(change.change))


def _findings(pair: GivenPair, source: Graph, target: Graph, prefixes: Prefixes) -> Iterator[tuple[str, str, str]]:
    """Yield the kind of each change, a sentence on it, and the replacements."""
    ends = (pair.source, source), (pair.target, target)
    relabelled = [
        f"{prefixes.short(end.identifier)} was {end.label!r} and is {graph[end.identifier].label!r}"
        for end, graph in ends
        if end.state in (State.RENAMED, State.UNLIKE, State.RENUMBERED)
    ]
    if not pair.is_trusted:
        reason = "it runs from the target to the source, and its predicate has no inverse"
        yield "not applied", "; ".join(relabelled) if pair.cell.relation != UNKNOWN and relabelled else reason, ""
        return
    for end, graph in ends:
        if end.state is State.OBSOLETE:
            yield "obsolete", *_obsoletion(end, graph, prefixes)
        elif end.state is State.GONE:
            yield "gone", f"{prefixes.short(end.identifier)} is not in {graph.name}", ""
    if relabelled:
        yield "renamed", "; ".join(relabelled), ""


def _obsoletion(end: End, graph: Graph, prefixes: Prefixes) -> tuple[str, str]:
    successors = replacements(graph, end.identifier)
    options = successors or graph.obsolete[end.identifier].consider
    named = ", ".join(prefixes.short(iri) + (f" ({graph[iri].label})" if iri in graph else "") for iri in options)
    advice = f"replaced by {named}" if successors else f"consider {named}" if options else "it has no replacement"
    return f"{prefixes.short(end.identifier)} is obsolete; {advice}", "|".join(map(prefixes.short, options))


def log_changes(changes: Sequence[Change]) -> None:
    """Count each kind of change, and show the first few. Those that need a curator are warnings."""
    by_kind = defaultdict(list)
    for change in changes:
        by_kind[change.change].append(change)
    for kind, listed in by_kind.items():
        level, heading = _SUMMARIES[kind]
        lines = [heading % f"{len(listed):,}"]
        if kind != "new":
            shown = listed[:_SHOWN_IN_SUMMARY]
            lines += [f"  {one.source or '-'} {one.relation} {one.target or '-'}: {one.detail}" for one in shown]
            lines += [f"  and {len(listed) - len(shown):,} more; --changes lists them"] * (len(listed) > len(shown))
        logger.log(level, "\n".join(lines))
