"""What a new name model starts from: word pieces that suit its texts, and a sentence encoder's vectors to imitate."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from torch import Tensor
from torch.nn.functional import normalize, pad

from ontolink_server.networks.encoder_network import Encoder
from ontolink_server.runtime.name_pieces import CONTINUATION
from ontolink_server.runtime.tokens import batches_by_length

_WORD_START = "▁"
_UNKNOWN = "[nothing]"
_MAX_LETTERS = 300
_BATCH_TOKENS = 2048


def learn_pieces(texts: Sequence[str], count: int) -> list[str]:
    """Choose word pieces by byte-pair merges. The library's WordPiece trainer gives other pieces on every run."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(_WORD_START)
    trainer = trainers.BpeTrainer(vocab_size=2 * count, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    merged = sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
    letters = [letter for letter, _ in Counter("".join(texts).replace(" ", "")).most_common(_MAX_LETTERS)]
    # Merges leave many pieces that only ever serve to build longer ones, and those would never be trained.
    in_use = Counter(piece for encoding in tokenizer.encode_batch(texts) for piece in encoding.tokens)
    pieces = [
        piece[1:] if piece.startswith(_WORD_START) else CONTINUATION + piece
        for piece, _ in sorted(merged, key=lambda item: -in_use[item[0]] * (1 if item[0][0] == _WORD_START else 3))
        if in_use[piece] and piece != _WORD_START
    ]
    return list(dict.fromkeys([_UNKNOWN, *letters, *(CONTINUATION + letter for letter in letters), *pieces]))[:count]


def fast_precision(device: str) -> torch.autocast:
    """Multiply in bfloat16 on a CPU that has it, where that is several times as fast."""
    has_it = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast("cpu", torch.bfloat16, enabled=has_it)


@torch.no_grad()
def encoder_vectors(model: str, texts: Sequence[str], device: str) -> Tensor:
    """Return a sentence encoder's vector of each text."""
    encoder = Encoder(model).to(device).eval()
    vectors = torch.zeros(len(texts), encoder.width)
    lengths = [len(encoding) for encoding in encoder.tokenizer.encode_batch_fast(texts)]
    with fast_precision(device):
        for batch in batches_by_length(lengths, _BATCH_TOKENS):
            vectors[batch] = encoder.read([texts[row] for row in batch])["vectors"].cpu()
    return vectors


def principal_part(vectors: Tensor, width: int) -> Tensor:
    """Centre vectors, keep the `width` directions in which they vary most, and scale them to length 1."""
    centred = vectors - vectors.mean(0)
    axes = np.linalg.eigh((centred.T @ centred).double().numpy())[1][:, ::-1][:, :width].copy()
    return normalize(pad(centred @ torch.tensor(axes).float(), (0, width - axes.shape[1])), dim=-1)
