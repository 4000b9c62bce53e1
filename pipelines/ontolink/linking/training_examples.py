"""Makes the linker's examples from annotated documents, from vocabularies, and from texts about something else."""

import logging
import math
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

from msgspec.structs import replace

from ontolink.base.arrays import ints
from ontolink.base.errors import InputError
from ontolink.base.text import FUNCTION_WORDS, is_acronym
from ontolink.data.alignment import BROADER, EQUIVALENT
from ontolink.data.documents import Document, Identifier, Mention, joined, term_document
from ontolink.data.graph import Entity, Graph, Name
from ontolink.data.held_out import is_held_out
from ontolink.formats.alignments.alignment_files import AlignmentSource, read_alignment
from ontolink.formats.document_files import DocumentSource, read_documents
from ontolink.formats.graphs.read import GraphSource, read_graph
from ontolink.formats.term_tables import read_known
from ontolink.linking.abbreviations import find_abbreviations
from ontolink.linking.candidates import CandidateFinder, Query
from ontolink.linking.documents_to_problem import build_problem
from ontolink.linking.knowledge_base import KnowledgeBase
from ontolink.linking.known import KnownLinks
from ontolink.linking.span_features import is_everyday
from ontolink.linking.spotting import Spot, Spotter, spotted_names
from ontolink.linking.vocabulary_terms import as_hierarchy, draw_short_list, draw_terms
from ontolink.linking.word_forms import CLASS_OF
from ontolink.service.name_model import NameModel
from ontolink.service.problem import Examples

logger = logging.getLogger(__name__)

MIN_MENTIONS = 20
_FOLDS = 5
_HIDDEN_SHARE = 0.05
_DEV_EVERY = 10
_DEV_DIVISOR = 4
_SHORT_MENTIONS = 10
_JOINED_DOCUMENTS = 8
_SENTENCES_SHARE = 0.3
_SENTENCE_END = re.compile(r"[.!?]\s+(?=[A-Z])")
_LOWER_CASE_SHARE = 0.05
_MAX_SPOTS = 8000
_MAX_UNRELATED_SPOTS = 3000
_VOCABULARY_TERMS = 5000
_SHORT_LISTS = 12
_GAZETTEERS, _GAZETTEER_DOCUMENTS, _GAZETTEER_WORDS = 30, 12, 2
_GAZETTEER_KNOWN_DOCUMENTS = (0, 0, 0, 1, 3, 8)
_SIZE_POWER = 0.15
"""A set is drawn from in proportion to this power of its size: large sets count for more, but drown no small one."""
# How much each use of the data counts, beside marked mentions.
_RAW_WEIGHT, _TERMS_WEIGHT, _VOCABULARY_WEIGHT, _UNRELATED_WEIGHT = 0.6, 0.5, 1.0, 0.25
_SHORT_LIST_WEIGHT, _GAZETTEER_WEIGHT = 0.015, 0.012


@dataclass(frozen=True)
class Corpus:
    """Annotated documents, or a table of answers, and their knowledge base.

    Without `dev`, every tenth document is held out. `complete` says that every mention of the knowledge base's
    entities is marked, so that the names which are not teach the model what to pass over in raw text.
    """

    kb: GraphSource
    documents: DocumentSource
    dev: DocumentSource | None = None
    complete: bool = False

    @classmethod
    def from_alignment(cls, source: GraphSource, target: GraphSource, alignment: AlignmentSource) -> "Corpus":
        """Take the labels of an alignment's sources as terms, whose answers are their equal or else broader targets."""
        terms, kb = read_graph(source), read_graph(target)
        answers: defaultdict[str, defaultdict[str, list[Identifier]]] = defaultdict(lambda: defaultdict(list))
        for pair in read_alignment(alignment):
            is_answer = pair.relation in (EQUIVALENT, BROADER) and pair.source in terms and pair.target in kb
            if is_answer and (label := terms[pair.source].label):
                answers[label][pair.relation].append(pair.target)
        documents = [
            Document(
                label,
                mentions=[
                    Mention(0, len(label), targets[EQUIVALENT], relation="exact")
                    if EQUIVALENT in targets
                    else Mention(0, len(label), targets[BROADER], relation="broader")
                ],
            )
            for label, targets in answers.items()
        ]
        return cls(kb, documents)


@dataclass(frozen=True)
class Vocabulary:
    """A graph whose synonyms and parents serve as terms with known answers.

    If the name model has learnt from it (`seen`), only the entities that were held out of that are drawn.
    """

    graph: GraphSource
    seen: bool = False


@dataclass(frozen=True)
class UnrelatedTexts:
    """Texts that are about something else than a knowledge base. Its names in them are only everyday words."""

    kb: GraphSource
    documents: DocumentSource


TrainingSource = Corpus | Vocabulary | UnrelatedTexts


@dataclass
class ExampleSets:
    """Examples to learn from, and others for early stopping and calibration."""

    training: list[Examples] = field(default_factory=list)
    dev: list[Examples] = field(default_factory=list)


def make_examples(source: TrainingSource, names: NameModel, sample: int | None = None, seed: int = 0) -> ExampleSets:
    """Return the examples of one source, with about `sample` of its mentions or terms."""
    chance = random.Random(seed)
    if isinstance(source, Vocabulary):
        return _vocabulary_examples(source, names, sample, chance)
    if isinstance(source, UnrelatedTexts):
        return _unrelated_examples(source, names, chance)
    return _corpus_examples(source, names, sample, chance)


def plain_examples(kb: GraphSource, documents: DocumentSource, names: NameModel, sample: int | None) -> Examples:
    """Return marked mentions just as they are, with no known links and nothing hidden, for experiments."""
    base, listed = KnowledgeBase(read_graph(kb), names), list(read_documents(documents))
    chosen = [document for _, document in _sampled(listed, sample, random.Random(0))]
    return next(_examples(base, KnownLinks(base), "marked mentions", chosen, 1.0))


def _corpus_examples(corpus: Corpus, names: NameModel, sample: int | None, chance: random.Random) -> ExampleSets:
    """Use each document once with known links and once without, as users link both ways."""
    kb = KnowledgeBase(read_graph(corpus.kb), names)
    documents = [document for document in read_known(corpus.documents) if document.mentions]
    if corpus.dev is None:
        dev = documents[_DEV_EVERY - 1 :: _DEV_EVERY]
        del documents[_DEV_EVERY - 1 :: _DEV_EVERY]
    else:
        dev = [document for document in read_known(corpus.dev) if document.mentions]
    everything, nothing = KnownLinks(kb, documents), KnownLinks(kb)
    if (usable := everything.entity_counts.total()) < MIN_MENTIONS:
        raise InputError(
            f"only {usable} mentions have a gold id that is in {kb.graph.name}, and training needs at least "
            f"{MIN_MENTIONS}; with so few, pass the documents as known links instead"
        )
    lacking = everything.unknown_ids
    logger.info('%s: %s gold links; %s mentions whose gold it lacks teach "none"', kb.graph.name, usable, lacking)
    chosen, weight = _sampled(documents, sample, chance), min(usable, sample or usable) ** _SIZE_POWER
    own_names = spotted_names(kb) if corpus.complete else None

    def uses(name: str, known: KnownLinks, given: list[Document], share: float = 1.0) -> Iterator[Examples]:
        is_dev = name.startswith("dev")
        extra = [] if known.entity_counts or is_dev else _joined_short_ones(given)
        yield from _examples(kb, known, name, [*given, *extra], weight * share, chance)
        yield from _examples(kb, known, f"{name}, as terms", _as_terms(given), _TERMS_WEIGHT * weight * share, chance)
        # Where the mentions come with their candidates, the knowledge base's names are too ambiguous to find them.
        if own_names and any(mention.candidates is None for one in given for mention in one.mentions or ()):
            spotter = Spotter(kb, known, own_names)
            raw = _as_raw(given, spotter, share * _MAX_SPOTS / (_DEV_DIVISOR if is_dev else 1), chance)
            yield from _examples(kb, known, f"{name}, raw", raw, _RAW_WEIGHT * weight * share, None, spotter)

    sets = ExampleSets(list(uses("alone", nothing, [document for _, document in chosen])))
    # A document must not meet its own links among the known ones. Folds are runs, since neighbours are often alike.
    for fold in range(_FOLDS):
        start, end = (len(documents) * cut // _FOLDS for cut in (fold, fold + 1))
        if inside := [document for position, document in chosen if start <= position < end]:
            known = KnownLinks(kb, documents[:start] + documents[end:])
            sets.training += uses(f"with known links {fold + 1}", known, inside, len(inside) / len(chosen))
    for number in range(1, 1 + _GAZETTEERS) if own_names else ():
        sets.training += _gazetteer_examples(kb, documents, f"gazetteer {number}", _GAZETTEER_WEIGHT * weight, chance)
    dev = [document for _, document in _sampled(dev, sample and sample // _DEV_DIVISOR + 1, chance)]
    sets.dev += [*uses("dev alone", nothing, dev), *uses("dev with known links", everything, dev)]
    return sets


def _gazetteer_examples(
    whole: KnowledgeBase, documents: list[Document], name: str, weight: float, chance: random.Random
) -> Iterator[Examples]:
    """Look for a short list of entities in raw text, as users do with lists of their own.

    The list has half of the entities that a few documents mention, and some words such as "can" that are never meant.
    Half of the lists come with a handful of known documents.
    """
    shuffled = chance.sample(documents, len(documents))
    drawn, others = shuffled[:_GAZETTEER_DOCUMENTS], shuffled[_GAZETTEER_DOCUMENTS:]
    gold = (one for document in drawn[: chance.randint(1, 8)] for m in document.mentions or () for one in m.gold_ids)
    rows = [row for row in dict.fromkeys(map(whole.find, gold)) if row is not None]
    entities = [whole.graph.entities[row] for row in chance.sample(rows, (len(rows) + 1) // 2)]
    if chance.random() < 0.5:
        entities = [Entity(entity.iri, names=entity.names[:1]) for entity in entities]
    words = chance.sample(sorted(filter(str.isalpha, CLASS_OF.keys() - FUNCTION_WORDS)), _GAZETTEER_WORDS)
    entities += [Entity(f"the word {word}", names=(Name(word),)) for word in words]
    kb = KnowledgeBase(Graph(entities, name=whole.graph.name), whole.name_model)
    on_the_list = (
        document
        for document in others
        if any(kb.find(one) is not None for mention in document.mentions or () for one in mention.gold_ids)
    )
    known = KnownLinks(kb, islice(on_the_list, chance.choice(_GAZETTEER_KNOWN_DOCUMENTS)))
    spotter = Spotter(kb, known)
    yield from _examples(kb, known, name, _as_raw(drawn, spotter, _MAX_SPOTS, chance), weight, None, spotter)


def _vocabulary_examples(
    source: Vocabulary, names: NameModel, sample: int | None, chance: random.Random
) -> ExampleSets:
    graph = read_graph(source.graph)
    entities, sets = as_hierarchy(graph), ExampleSets()

    def may_draw(entity: Entity) -> bool:
        return not source.seen or is_held_out(entity)

    drawn = draw_terms(entities, graph.name, may_draw, min(sample or _VOCABULARY_TERMS, _VOCABULARY_TERMS), chance)
    if len(drawn.terms) < MIN_MENTIONS:
        raise InputError(f"{graph.name}: only {len(drawn.terms)} terms can be drawn, and training needs {MIN_MENTIONS}")
    logger.info("%s: drew %s terms", graph.name, len(drawn.terms))
    kb, weight = KnowledgeBase(drawn.graph, names), len(drawn.terms) ** _SIZE_POWER
    cut = len(drawn.terms) // _DEV_EVERY
    sets.training += _examples(kb, KnownLinks(kb), "terms", drawn.terms[cut:], _VOCABULARY_WEIGHT * weight)
    sets.dev += _examples(kb, KnownLinks(kb), "dev terms", drawn.terms[:cut], _VOCABULARY_WEIGHT * weight)
    for number in range(1, 1 + _SHORT_LISTS):
        if len((drawn := draw_short_list(entities, graph.name, may_draw, chance)).graph):
            kb = KnowledgeBase(drawn.graph, names)
            sets.training += _examples(
                kb, KnownLinks(kb), f"short list {number}", drawn.terms, _SHORT_LIST_WEIGHT * weight
            )
    return sets


def _unrelated_examples(source: UnrelatedTexts, names: NameModel, chance: random.Random) -> ExampleSets:
    """Even such texts do mention a disease now and then, so only everyday words and acronyms count as wrong."""
    kb = KnowledgeBase(read_graph(source.kb), names)
    spotter = Spotter(kb, known := KnownLinks(kb))
    texts = [Document(document.text) for document in read_documents(source.documents)]
    documents = _as_raw(texts, spotter, _MAX_UNRELATED_SPOTS, chance)
    for document in documents:
        spots = document.mentions or []
        found = [(spot, document.surface(spot)) for spot in spots if isinstance(spot, Spot) and spot.is_name]
        rare = [spot for spot, surface in found if not (is_everyday(surface) or is_acronym(surface))]
        for spot in spots:
            if any(spot.start <= one.start and one.end <= spot.end for one in rare):
                spot.gold = None
    weight = _UNRELATED_WEIGHT * sum(len(document.mentions or ()) for document in documents) ** _SIZE_POWER
    return ExampleSets(list(_examples(kb, known, "unrelated texts", documents, weight, None, spotter)))


def _sampled(documents: list[Document], mentions: int | None, chance: random.Random) -> list[tuple[int, Document]]:
    """Draw whole documents, with their positions, until there are enough mentions."""
    chosen, spare = [], mentions or math.inf
    for position in chance.sample(range(len(documents)), len(documents)):
        if spare > 0:
            chosen.append(position)
            spare -= len(documents[position].mentions or ())
    return [(position, documents[position]) for position in sorted(chosen)]


def _joined_short_ones(documents: list[Document]) -> list[Document]:
    """If a corpus has mostly short texts, join them, or the model would tell the corpus by its length."""
    short = [one for one in documents if len(one.mentions or ()) < _SHORT_MENTIONS and not one.is_term]
    starts = range(0, len(short), _JOINED_DOCUMENTS) if 2 * len(short) > len(documents) else ()
    return [joined(short[start : start + _JOINED_DOCUMENTS]) for start in starts]


def _as_terms(documents: list[Document]) -> list[Document]:
    """Take the distinct mentions out of their texts. Those with given candidates are too ambiguous for that."""
    terms = {}
    for document in (document for document in documents if not document.is_term):
        long_forms = find_abbreviations(document.text)
        for mention in document.mentions or ():
            term = long_forms.get(surface := document.surface(mention), surface)
            if mention.gold_ids and mention.candidates is None and not is_acronym(term):
                terms[term.casefold()] = term_document(term, [*mention.gold_ids])
    return list(terms.values())


def _as_raw(documents: list[Document], spotter: Spotter, most: float, chance: random.Random) -> list[Document]:
    """Draw texts until they hold `most` spots, and put those in place of the mentions. Unmarked ones are wrong."""
    raw = []
    # A corpus of proper names leaves ordinary words unmarked even where they do mean their entity.
    surfaces = [document.surface(mention) for document in documents for mention in document.mentions or ()]
    marks_words = sum(map(str.islower, surfaces)) > _LOWER_CASE_SHARE * len(surfaces) or not surfaces
    for document in chance.sample(documents, len(documents)):
        if most <= 0 or document.is_term:
            continue
        marked = {(mention.start, mention.end): mention.gold for mention in document.mentions or ()}
        # Users also link single sentences, in which the subject is much harder to tell.
        cuts = _SENTENCE_END.finditer(document.text) if chance.random() < _SENTENCES_SHARE else ()
        for start, end in pairwise([0, *(cut.end() for cut in cuts), len(document.text)]):
            text, spots = document.text[start:end], []
            for spot in spotter.spots(text):
                is_judged = marks_words or not (word := text[spot.start : spot.end]).islower() or word in CLASS_OF
                spots.append(
                    replace(spot, gold=marked.get((start + spot.start, start + spot.end), [] if is_judged else None))
                )
            raw.append(Document(text, mentions=spots))
            most -= len(spots)
    return raw


def _examples(
    kb: KnowledgeBase,
    known: KnownLinks,
    name: str,
    documents: Sequence[Document],
    weight: float,
    hiding: random.Random | None = None,
    spotter: Spotter | None = None,
) -> Iterator[Examples]:
    """Yield one set, unless it would be empty. `spotter` is the one that found the mentions, if any did.

    `hiding` draws gold entities to hide from whole documents, so that the model learns to say "none".
    """
    queries = CandidateFinder(kb, known).queries(documents)
    labels: list[int] = []
    broader: list[int] = []
    for listed in queries:
        gold = dict.fromkeys(kb.find(identifier) for query in listed for identifier in query.mention.gold_ids)
        hidden = {row for row in gold if hiding and row is not None and hiding.random() < _HIDDEN_SHARE}
        for query in listed:
            query.candidates = [candidate for candidate in query.candidates if candidate.row not in hidden]
            own = _labels(kb, query, hidden)
            if query.mention.relation == "broader":
                broader += [len(labels) + place for place, label in enumerate(own) if label == 1]
            labels += own
    if any(label >= 0 for label in labels):
        problem = build_problem(kb, known, documents, queries, spotter)
        yield Examples(f"{kb.graph.name}, {name}", problem, labels, weight, broader)


def _labels(kb: KnowledgeBase, query: Query, hidden: set[int]) -> list[int]:
    if query.mention.gold is None:
        return [-1] * len(query.candidates)
    gold = {row for row in map(kb.find, query.mention.gold_ids) if row is not None}
    # The parent of a hidden entity is a fair, broader answer, and so is not taught as a wrong one.
    above = kb.parents(ints(gold & hidden))[1].tolist() if gold & hidden else []
    return [1 if row in gold else -1 if row in above and query.is_searched else 0 for row, _, _ in query.candidates]
