"""Scores linked documents against annotated ones."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ontolink.base.errors import InputError
from ontolink.data.documents import Mention
from ontolink.data.vocabulary import obo_iri
from ontolink.evaluation.alignment_scores import Counts
from ontolink.formats.document_files import DocumentSource, read_documents

Span = tuple[str, int, int]


@dataclass(frozen=True)
class LinkingEvaluation:
    """`accuracy` is over the annotated mentions; `overall` counts links end to end, with exact spans."""

    mentions: int
    accuracy: float
    overall: Counts


def evaluate_links(result: DocumentSource, reference: DocumentSource) -> LinkingEvaluation:
    """Pair documents by id, or by position where they have none, and mentions by their offsets.

    Any one gold id is right. An empty list of gold ids means that "none" is; a mention without `gold` is not scored.
    """
    found = {span: mention.entity for span, mention in _spans(result)}
    expected = list(_spans(reference))
    scored = [(span, mention.gold_ids) for span, mention in expected if mention.gold is not None]
    if not scored:
        raise InputError("the reference has no mention with a gold id")
    links = {span: str(entity) for span, entity in found.items() if isinstance(entity, str | int)}
    correct = [span for span, gold in scored if span in links and any(_same(links[span], one) for one in gold)]
    rightly_unlinked = sum(not gold and span in found and span not in links for span, gold in scored)
    unscored = {span for span, mention in expected if mention.gold is None}
    counts = Counts(
        len(correct), len(links.keys() - correct - unscored), sum(bool(gold) for _, gold in scored) - len(correct)
    )
    return LinkingEvaluation(len(scored), (len(correct) + rightly_unlinked) / len(scored), counts)


def _spans(source: DocumentSource) -> Iterator[tuple[Span, Mention]]:
    seen: Counter[str] = Counter()
    for document in read_documents(source):
        seen[identifier := str(document.id)] += 1
        for mention in document.mentions or ():
            yield (f"{identifier} {seen[identifier]}", mention.start, mention.end), mention


def _same(entity: str, gold: str) -> bool:
    """Accept the shortened ids that `KnowledgeBase.find` accepts."""
    prefix, _, local_id = entity.partition(":")
    return entity in (gold, obo_iri(gold)) or (local_id == gold and prefix.isupper())
