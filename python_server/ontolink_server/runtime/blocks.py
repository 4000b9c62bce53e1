"""Cuts the open mentions into blocks of bounded size, and lays each out for the networks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ontolink.base.arrays import Ints, number_distinct, pair_keys, ranks_within
from ontolink_server.runtime.sessions import Arrays
from ontolink_server.runtime.shapes import ABSENT, EVIDENCE_WIDTH, LINK_CODES, SLOTS
from ontolink_server.runtime.shortlist import Shortlist
from ontolink_server.runtime.tokens import MAX_CHARACTERS

# This bounds the memory of the interaction, which holds token states for every pair.
_MENTIONS_PER_TEXT_BATCH = 96
# Added to a prior, so that 0 has a logarithm.
_LEAST_PRIOR = np.float32(1e-5)
# An edge weighs the product of its ends' degrees to this power, so that a hub's many votes do not drown all else.
_DEGREE_POWER = -0.25


class TextBatch(NamedTuple):
    """The distinct texts of some mentions and their candidates, and how they pair up."""

    contexts: list[str]
    descriptions: list[str]
    names: list[str]
    layout: Arrays
    """The interaction's arguments that point into these texts.

    For each mention: `mention_contexts`, its context, and `spans`, which is 1 on its own tokens there. For each pair
    of a mention and a candidate: `pair_mentions`, `pair_descriptions`, `pair_mention_names` and `pair_entity_names`.
    """


def cut_into_blocks(shortlist: Shortlist, size: int) -> list[Ints]:
    """Group the open mentions, keeping related ones together.

    A connected set is cut only if it is larger than `size`, and then regardless of the other sets, so that a
    document's scores do not depend on the documents that are sent with it.
    """
    problem, mentions = shortlist.problem, np.flatnonzero(shortlist.is_open)
    if len(mentions) <= size:
        return [mentions] if len(mentions) else []
    # SciPy is slow to import, and small inputs never get here.
    from scipy.sparse.csgraph import connected_components

    from ontolink.base.matrices import sparse

    inner = shortlist.is_open[problem.tails] & shortlist.is_open[problem.heads]
    graph = sparse(1, problem.tails[inner], problem.heads[inner], (problem.mention_count,) * 2)
    components = connected_components(graph, directed=False)[1][mentions].astype(np.int64)
    pieces = pair_keys(components, ranks_within(components, -mentions) // size)
    order = np.argsort(pieces, kind="stable")
    cuts, start, previous_end = [], 0, 0
    for end in [*np.flatnonzero(np.diff(pieces[order])) + 1, len(order)]:
        if end - start > size:
            cuts.append(start := previous_end)
        previous_end = end
    return np.split(mentions[order], cuts)


class Block:
    """Some open mentions, followed by their other neighbours, which vote with their first-pass scores.

    `inputs` holds the collective network's arguments, apart from the interaction's results:

    - for each mention, `is_open`, and `mention_rows`, its row among the interaction's mentions;
    - for each slot, `slot_pairs`, its row among the interaction's pairs, and `first_pass`, `evidence`, `log_priors`
      and `log_degrees`. Both kinds of rows count from 1, and 0 means that the texts were not read;
    - for each edge between mentions, `tails`, `heads`, `edge_weights`, and `link_codes` for each pair of their slots.
    """

    def __init__(self, shortlist: Shortlist, open_mentions: Ints, tokenizer: Tokenizer | None) -> None:
        """A linker that reads no text has no `tokenizer`."""
        self._shortlist = shortlist
        problem, size = shortlist.problem, len(open_mentions)
        edges = problem.edges_of(open_mentions)
        useful = shortlist.has_slots[problem.tails[edges]] & shortlist.has_slots[problem.heads[edges]]
        edges = edges[useful & shortlist.config.settings.global_model]
        ends = np.stack([problem.tails[edges], problem.heads[edges]])
        self._mentions = mentions = np.append(open_mentions, np.setdiff1d(ends, open_mentions))
        order = np.argsort(mentions)
        tails, heads = order[np.searchsorted(mentions[order], ends)]
        slots = shortlist.slots[mentions]
        is_present, is_open = slots >= 0, np.arange(len(mentions)) < size
        self.candidates = slots[:size]
        """The candidates that this block scores; -1 for an empty slot."""
        self.related_mentions = int(np.isin(np.arange(size), [tails, heads]).sum())

        # Where the budget allows, a voter is represented by the description of its best candidate.
        is_described = ~is_open & ~problem.decided[mentions] & (problem.token_budget is None and tokenizer is not None)
        is_read = is_present & (is_open & shortlist.is_encoded[mentions])[:, None]
        is_read[is_described, 0] = True
        has_context = is_open
        if not shortlist.config.settings.fuse_evidence:
            # In the paper's model the first pass only prunes, so a voter has no score until its texts are read.
            has_context = ~problem.decided[mentions]
            is_read = is_present & has_context[:, None]
        self.slot_pairs = np.cumsum(is_read).reshape(is_read.shape) * is_read
        read_rows = np.flatnonzero(is_read[:, 0])
        self.text_batches = [
            self._text_batch(rows, has_context[rows], is_read[rows], tokenizer)
            for rows in np.split(read_rows, range(_MENTIONS_PER_TEXT_BATCH, len(read_rows), _MENTIONS_PER_TEXT_BATCH))
            if len(rows) and tokenizer
        ]

        evidence = np.zeros((len(mentions), SLOTS, EVIDENCE_WIDTH), np.float32)
        evidence[:size][is_present[:size]] = shortlist.evidence_summary(self.candidates[is_present[:size]])
        entities = problem.entities[slots]
        codes = problem.link_codes(entities[tails][:, :, None], entities[heads][:, None, :])
        degrees = problem.degrees[ends]
        inputs: Arrays = {
            "slot_pairs": self.slot_pairs,
            "mention_rows": np.cumsum(is_read[:, 0]) * is_read[:, 0],
            "first_pass": np.where(is_present, shortlist.logits[slots], np.float32(ABSENT)),
            "evidence": evidence,
            "log_priors": np.log(problem.priors[slots] + _LEAST_PRIOR),
            "log_degrees": problem.log_degrees[entities],
            "is_open": is_open.astype(np.float32),
            "tails": tails,
            "heads": heads,
            "edge_weights": (degrees.prod(axis=0) ** _DEGREE_POWER).astype(np.float32),
            "link_codes": codes + LINK_CODES * problem.edge_types[edges][:, None, None],
        }
        # A spare mention with a loop of no weight keeps the networks from ever seeing an empty list of edges.
        self.inputs = {
            name: np.concatenate([array, np.zeros((1, *array.shape[1:]), array.dtype)])
            for name, array in inputs.items()
        }
        self.inputs["tails"][-1] = self.inputs["heads"][-1] = len(mentions)

    def _text_batch(
        self, rows: Ints, is_open: NDArray[np.bool_], is_read: NDArray[np.bool_], tokenizer: Tokenizer
    ) -> TextBatch:
        shortlist, problem, mentions = self._shortlist, self._shortlist.problem, self._mentions[rows]
        pair_mentions = np.nonzero(is_read)[0]
        candidates = shortlist.slots[mentions][is_read]
        descriptions, pair_descriptions = number_distinct(map(shortlist.description, candidates.tolist()))
        contexts, mention_contexts = number_distinct(
            problem.texts[problem.contexts[mention]] if opened else shortlist.description(shortlist.slots[mention, 0])
            for mention, opened in zip(mentions.tolist(), is_open.tolist(), strict=True)
        )
        names, pair_names = number_distinct(self._names(candidates, is_open[pair_mentions]))
        starts = np.where(is_open, problem.starts[mentions], 0)
        ends = np.where(is_open, problem.ends[mentions], MAX_CHARACTERS)
        offsets = [
            encoding.offsets for encoding in tokenizer.encode_batch([text[:MAX_CHARACTERS] for text in contexts])
        ]
        longest = max(map(len, offsets))
        bounds = np.array([[*listed, *[(0, 0)] * (longest - len(listed))] for listed in offsets])[mention_contexts]
        spans = (bounds[..., 0] < ends[:, None]) & (bounds[..., 1] > starts[:, None])
        layout: Arrays = {
            "mention_contexts": mention_contexts,
            "spans": spans.astype(np.float32),
            "pair_mentions": pair_mentions,
            "pair_descriptions": pair_descriptions,
            "pair_mention_names": pair_names[0::2],
            "pair_entity_names": pair_names[1::2],
        }
        return TextBatch(contexts, descriptions, names, layout)

    def _names(self, candidates: Ints, is_open: NDArray[np.bool_]) -> Iterator[str]:
        problem = self._shortlist.problem
        for candidate, opened in zip(candidates.tolist(), is_open.tolist(), strict=True):
            for column in (problem.mention_names, problem.entity_names):
                yield problem.texts[column[candidate]] if opened else ""
