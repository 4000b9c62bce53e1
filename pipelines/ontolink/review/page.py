"""The former home of `write_review`."""

from ontolink.review.api import write_review

__all__ = ["write_review"]
