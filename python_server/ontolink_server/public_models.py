"""The public models that ontolink builds on, each pinned to the content that it was trained and measured with."""

from typing import NamedTuple

from ontolink.base.errors import ModelError


class Pin(NamedTuple):
    """One exact state of a model on Hugging Face."""

    revision: str
    sha256: str
    """Of its configuration, tokenizer and weights, as `networks.pretrained` computes it."""


PINNED = {
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "1da766e85fa5fdca13b775b32915f00e56328c9d18b751f1b36c40489d8c895b"
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "2ae407333980ba68a1dc00fc66181d810daf4b06c6b51fc34d2484f0919d2e4c"
    ),
    "albert/albert-base-v2": Pin(
        "8e2f239c5f8a2c0f253781ca60135db913e5c80c", "fdcc4215c0be5f13ade85e445bdc9c7d819922ad235371345d24cac297d4cbe2"
    ),
    "google-bert/bert-base-uncased": Pin(
        "86b5e0934494bd15c9632b12f734a8a67f723594", "d784bcc33e47440ee22b58260ad24f7a3d6367a70afd5b69a711edfc942303d9"
    ),
}


def check_weights(model: str, found: str, trained_with: str = "") -> None:
    """Refuse a public model whose hash is not the pinned one, or not the one that a model folder was trained with."""
    if model in PINNED and found != PINNED[model].sha256:
        raise ModelError(
            f"{model}: these are not the weights of revision {PINNED[model].revision}, which ontolink is made for; "
            "delete this copy (in the Hugging Face cache, or a folder of that name), so that it is downloaded again"
        )
    if trained_with and found != trained_with:
        raise ModelError(
            f"{model}: this encoder has changed since the model was trained on it; restore it, or train again"
        )
