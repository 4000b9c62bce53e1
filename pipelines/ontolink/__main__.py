"""`python -m ontolink` is the `ontolink` command."""

from ontolink.cli import main

main(prog_name="ontolink")
