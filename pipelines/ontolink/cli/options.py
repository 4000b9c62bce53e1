"""Options that several verbs share."""

import logging
import re
from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from ontolink.matching.presets import PRESETS, find_preset
from ontolink.service.settings import Cardinality

if TYPE_CHECKING:
    from ontolink.data.selection import Selection

Command = TypeVar("Command", bound=Callable[..., None])


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Combine options into one decorator."""
    return lambda command: reduce(lambda decorated, decorate: decorate(decorated), reversed(decorators), command)


def _set_quiet(_context: click.Context, _parameter: click.Parameter, quiet: bool) -> None:
    if quiet:
        logging.getLogger("ontolink").setLevel(logging.WARNING)


def _set_verbose(_context: click.Context, _parameter: click.Parameter, verbose: bool) -> None:
    if verbose:
        logging.getLogger("ontolink").setLevel(logging.DEBUG)


def _check_device(_context: click.Context, _parameter: click.Parameter, device: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise click.BadParameter(f"there is no device {device!r}; choose auto, cpu, cuda or cuda:N")
    return device


verbose = click.option(
    "-v", "--verbose", is_flag=True, expose_value=False, callback=_set_verbose, help="Also print what each stage did."
)
quiet = click.option("-q", "--quiet", is_flag=True, expose_value=False, callback=_set_quiet, help="Print no summary.")
device = click.option(
    "--device", default="auto", show_default=True, callback=_check_device, help="auto, cpu, cuda or cuda:N."
)
server = together(
    click.option("--server", metavar="URL", help="Use a running `ontolink serve`, not a private server."), device
)
name_model = click.option("--name-model", metavar="DIR", help="A folder from `ontolink train names`.")
matching = together(
    click.option(
        "--background",
        metavar="FILE",
        multiple=True,
        help="An ontology whose synonyms and cross-references bridge the two.",
    ),
    click.option(
        "--cardinality",
        type=click.Choice(get_args(Cardinality)),
        default="one",
        show_default=True,
        help="One partner each, any number, or for each source its best target, which others may share.",
    ),
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1),
        metavar="T",
        help="The lowest confidence to keep.  [default: the preset's]",
    ),
    click.option(
        "--preset",
        type=click.Choice(list(PRESETS)),
        default="default",
        help="The scorer: the linker, Fine-TOM's ALBERT, or TOM's zero-shot encoder.",
    ),
    click.option(
        "--model", metavar="DIR", help="The preset's model: a folder from `ontolink train`, or a Hugging Face name."
    ),
    name_model,
    click.option(
        "--language", metavar="TAG", help="The names' language, such as en or de.  [default: judged from their words]"
    ),
)
known_pairs = click.option(
    "--known",
    metavar="ALIGNMENT",
    help="Earlier mappings. Their rows are kept, and a rejected pair is never proposed again.",
)
metadata = click.option(
    "--metadata",
    metavar="FILE",
    help="SSSOM metadata in YAML: the set's license, mapping_set_id, creator_id, curie_map and so on.",
)
alignment_output = click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Where to write: .rdf (Alignment XML), .tsv (SSSOM), .sssom.json, .ttl, .csv or .json.  [default: stdout]",
)
selection = together(
    click.option(
        "--kind",
        "kinds",
        multiple=True,
        type=click.Choice(["class", "property", "concept", "instance"]),
        help="Only entities of this kind.",
    ),
    click.option("--prefix", "prefixes", metavar="IRI", multiple=True, help="Only entities whose IRI begins so."),
    click.option(
        "--branch",
        "branches",
        metavar="TERM",
        multiple=True,
        help="Only this term (an IRI, CURIE or label) and what is under it.",
    ),
)


def start_server(settings: dict[str, Any], *roles: str) -> None:
    """Replace the `server` options by a server for the length of the command, and have it load its models.

    Those are the preset's, or those of `roles`. Call this before importing the numeric libraries, so that
    both processes get ready at once.
    """
    chosen = settings.pop("device")
    if settings["server"] or settings.get("ray"):
        if chosen != "auto":
            raise click.UsageError("--device is for a private server; a running server or cluster has its own")
    else:
        from ontolink.service.private_server import PrivateServer, model_location

        model, names = model_location(settings.get("model")), model_location(settings.get("name_model"))
        preload = [f"{role}={(names if role == 'names' else model) or ''}" for role in roles]
        if "preset" in settings:
            preload = find_preset(settings["preset"]).preload(model, names)
        settings["server"] = click.get_current_context().with_resource(PrivateServer(preload, chosen))


def take_selection(settings: dict[str, Any]) -> "Selection":
    """Take the `selection` options out of a command's settings."""
    from ontolink import Kind, Selection

    chosen = settings.pop("kinds")
    kinds = tuple(kind for kind in Kind if kind.split()[-1] in chosen)
    return Selection(kinds, settings.pop("prefixes"), settings.pop("branches"))
