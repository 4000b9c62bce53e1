"""`ontolink evaluate`."""

import click


@click.command()
@click.argument("result")
@click.argument("reference")
@click.option("--partial", is_flag=True, help="Count a pair as wrong only if the reference has one of its entities.")
@click.option("--source", metavar="FILE", help="The source graph, for scores by kind.")
@click.option("--target", metavar="FILE", help="The target graph, for scores by kind.")
def evaluate(result: str, reference: str, partial: bool, source: str | None, target: str | None) -> None:
    """Score RESULT against REFERENCE: precision, recall and F1.

    Only equivalences count. A pair that the reference marks ? counts neither way.
    """
    import ontolink

    scores = ontolink.evaluate(result, reference, partial=partial, source=source, target=target)
    click.echo(f"{'':10}{'precision':>10}{'recall':>8}{'F1':>8}{'correct':>9}{'wrong':>8}{'missed':>8}")
    for name, counts in {"overall": scores.overall, **scores.by_kind}.items():
        click.echo(
            f"{name:10}{counts.precision:10.3f}{counts.recall:8.3f}{counts.f1:8.3f}"
            f"{counts.correct:9}{counts.wrong:8}{counts.missed:8}"
        )
