"""What a judge is, and how it is asked. The command imports this before any numeric library."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias, runtime_checkable

from ontolink.base.errors import InputError

if TYPE_CHECKING:
    from ontolink.data.graph import Entity, Graph

DEFAULT_QUESTIONS = 200


@runtime_checkable
class BatchJudge(Protocol):
    """A judge that takes a whole round at once, and may look at the entities' surroundings."""

    def answer_all(self, source: "Graph", target: "Graph", pairs: Sequence[tuple[str, str]]) -> list[bool | None]:
        """Say of each pair of IRIs whether its entities are the same, or None where that cannot be told."""


Judge: TypeAlias = Callable[["Entity", "Entity"], bool | None] | BatchJudge
"""A `ChatJudge`, or a function that takes a source and a target entity and returns True, False or None."""


def check_judge(judge: Judge | None, questions: int | None) -> None:
    """Refuse what is no judge, and a number of questions that cannot be asked."""
    if judge is None and questions is not None:
        raise InputError("a number of questions needs a judge to ask")
    if not (judge is None or callable(judge) or isinstance(judge, BatchJudge)):
        raise InputError("a judge is a function of two entities, or for an endpoint ontolink.ChatJudge(url, model)")
    if questions is not None and questions < 0:
        raise InputError(f"the number of questions cannot be negative, as {questions} is")


def ask(judge: Judge, source: "Graph", target: "Graph", pairs: Sequence[tuple[str, str]]) -> list[bool | None]:
    """Return the judge's answer about each pair of IRIs."""
    if isinstance(judge, BatchJudge):
        answers = judge.answer_all(source, target, pairs)
    else:
        answers = [judge(source[left], target[right]) for left, right in pairs]
    for answer in answers:
        # A text such as "no" would count as true.
        if answer not in (True, False, None):
            raise InputError(f"a judge must return True, False or None, not {answer!r:.60}")
    return answers
