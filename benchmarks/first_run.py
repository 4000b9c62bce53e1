"""Installs ontolink into an empty folder, and times its first English match, with empty caches, beside later ones."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import EXAMPLES, ONTOLINK, measure

_LATER_RUNS = 3


def main() -> None:
    """Run the benchmark. The libraries that ontolink needs are those of this environment."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        package, cache = Path(name, "package"), Path(name, "cache")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", str(package)]
        subprocess.run([*pip, str(EXAMPLES.parent)], check=True)
        os.environ.update(PYTHONPATH=str(package), ONTOLINK_CACHE=str(cache), HF_HOME=str(cache), HF_HUB_OFFLINE="1")
        command = [*ONTOLINK, "match", EXAMPLES / "shop.ttl", EXAMPLES / "store.rdf"]
        first, *later = (measure(command).seconds for _ in range(1 + _LATER_RUNS))
        print(f"first run {first:.2f} s, later ones {median(later):.2f} s; cached files: {len(list(cache.rglob('*')))}")


if __name__ == "__main__":
    main()
