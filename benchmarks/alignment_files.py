"""Times writing and reading SSSOM at two sizes, with every source in a namespace of its own.

python benchmarks/alignment_files.py
"""

import tempfile
import time
from pathlib import Path

from ontolink import Alignment, Correspondence, read_alignment, write_alignment

SHAPES = {
    "one namespace": "https://example.org/person/{}",
    "a document each": "https://example.org/person/{}#me",
    "a host each": "https://host{}.example.org/terms#it{}",
}


def main() -> None:
    print(f"{'sources':18}{'pairs':>9}{'write':>8}{'read':>8}  (seconds of CPU)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pairs.sssom.tsv"
        for name, pattern in SHAPES.items():
            for size in (20_000, 200_000):
                alignment = Alignment(
                    Correspondence(pattern.format(number, number), f"https://example.org/staff/p{number}")
                    for number in range(size)
                )
                started = time.process_time()
                write_alignment(alignment, path)
                written = time.process_time()
                again = read_alignment(path)
                print(f"{name:18}{size:9,}{written - started:8.1f}{time.process_time() - written:8.1f}", flush=True)
                if again.pairs() != alignment.pairs():
                    raise SystemExit("the pairs did not come back")


if __name__ == "__main__":
    main()
