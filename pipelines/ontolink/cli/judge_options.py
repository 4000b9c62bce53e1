"""The options with which `ontolink match` asks a judge."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ontolink.matching.judging.judges import DEFAULT_QUESTIONS

Command = TypeVar("Command", bound=Callable[..., Any])


def judge_options(command: Command) -> Command:
    """Add --judge, --judge-model and --questions. `take_judge` turns them into `match`'s arguments."""
    command = click.option(
        "--questions",
        type=click.IntRange(min=0),
        help=f"The most questions to ask the judge.  [default: {DEFAULT_QUESTIONS}]",
    )(command)
    command = click.option("--judge-model", metavar="NAME", help="The name of the model at --judge.")(command)
    return click.option(
        "--judge",
        metavar="URL",
        help="Ask a language model about the doubtful pairs, at this OpenAI-compatible endpoint. It is sent their "
        "entities' labels, definitions and values. A key, if it needs one, is read from ONTOLINK_JUDGE_KEY.",
    )(command)


def take_judge(settings: dict[str, Any]) -> None:
    """Replace the URL and the model's name among a command's settings by the judge."""
    url, model = settings["judge"], settings.pop("judge_model")
    if (url is None) != (model is None):
        raise click.UsageError("--judge and --judge-model go together")
    if url is None and settings["questions"] is not None:
        raise click.UsageError("--questions needs --judge")
    if url is not None:
        from ontolink.matching.judging.chat_judge import ChatJudge  # Most runs need no HTTP library this early.

        settings["judge"] = ChatJudge(url, model)
