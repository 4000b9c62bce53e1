"""What a model folder records of the command that trained it."""

import re
import shlex
import sys
from pathlib import Path

# The folders of an absolute path, on either kind of system.
_FOLDERS = re.compile(r"(?:^|(?<=[\s=]))(?:[A-Za-z]:)?[/\\][^,]*[/\\](?=[^/\\])")
# A URL may hold a password.
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]*@")


def without_folders(text: str) -> str:
    """Cut a path down to its last part. Model folders are shared, and should not tell whose machine made them."""
    return _FOLDERS.sub("", _CREDENTIALS.sub("", text))


def training_command() -> str:
    """Return this process's command line if it is `ontolink train`. Another program's might hold secrets."""
    program = Path(sys.argv[0] if sys.argv else "")
    if "ontolink" not in (program.stem, program.parent.name) or sys.argv[1:2] != ["train"]:
        return ""
    return shlex.join(["ontolink", *map(without_folders, sys.argv[1:])])
