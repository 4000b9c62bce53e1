"""`ontolink evaluate`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

import ontolink
from ontolink.base.files import check_inputs

if TYPE_CHECKING:
    from ontolink.evaluation.alignment_scores import Counts


@click.command()
@click.argument("result")
@click.argument("reference")
@click.option("--partial", is_flag=True, help="Count a pair as wrong only if the reference has one of its entities.")
@click.option("--source", metavar="FILE", help="The source graph, for scores by kind.")
@click.option("--target", metavar="FILE", help="The target graph, for scores by kind.")
def evaluate(result: str, reference: str, partial: bool, source: str | None, target: str | None) -> None:
    """Score RESULT against REFERENCE: precision, recall and F1.

    For alignments, "overall" counts the equivalences, and each other relation gets a row of its own. A pair that the
    reference marks ? counts neither way. For linked documents, the accuracy on the reference's mentions is given too.
    """
    check_inputs(result, reference, source, target)
    from ontolink.formats.document_files import holds_documents

    if holds_documents(reference):
        links = ontolink.evaluate_links(result, reference)
        click.echo(f"accuracy {links.accuracy:.3f} on {links.mentions} mentions")
        print_scores({"overall": links.overall})
        return
    scores = ontolink.evaluate(result, reference, partial=partial, source=source, target=target)
    from ontolink.data.records import EQUIVALENT, PREDICATES

    others = {PREDICATES[name]: counts for name, counts in scores.by_relation.items() if name != EQUIVALENT}
    print_scores({"overall": scores.overall, **scores.by_kind, **others})
    threshold, f1 = scores.best_threshold
    if f1 > scores.overall.f1:
        click.echo(f"Keeping the confidences from {threshold:g} up would give F1 {f1:.3f}.", err=True)


def print_scores(rows: Mapping[str, "Counts"]) -> None:
    """Print a table of named scores, if there are any."""
    width = max(map(len, rows), default=0)
    if rows:
        click.echo(f"{'':{width}}{'precision':>11}{'recall':>8}{'F1':>8}{'correct':>9}{'wrong':>8}{'missed':>8}")
    for name, counts in rows.items():
        click.echo(
            f"{name:{width}}{counts.precision:11.3f}{counts.recall:8.3f}{counts.f1:8.3f}"
            f"{counts.correct:9}{counts.wrong:8}{counts.missed:8}"
        )
