"""Links a column of distinct terms from cold, beside the same job done with TF-IDF in scikit-learn."""

import argparse
import csv
import random
import tempfile
from pathlib import Path

import ontolink
from measure import ONTOLINK, measure, python

# What text2term's TF-IDF mapper does: runs of three characters, and the nearest label or synonym by cosine.
_TF_IDF = """
import csv, gzip, json
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn
terms = [row["term"] for row in csv.DictReader(open(argv[0], encoding="utf-8"))]
entities = [json.loads(line) for line in gzip.open(argv[1])]
ids, names = zip(*((e["id"], name) for e in entities for name in [e["label"], *e.get("aliases", [])]))
vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit([*terms, *names])
best = sp_matmul_topn(vectorizer.transform(terms), vectorizer.transform(names).T.tocsr(), top_n=1)
found = [ids[best.indices[start]] if start < end else "" for start, end in zip(best.indptr, best.indptr[1:])]
csv.writer(open(argv[2], "w", encoding="utf-8", newline="")).writerows([("term", "entity"), *zip(terms, found)])
"""


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb", type=Path, help="gzipped JSON Lines of entities")
    parser.add_argument("source", type=Path, help="another graph, whose names serve as the terms")
    parser.add_argument("--terms", type=int, default=10_000)
    settings = parser.parse_args()
    names = sorted({name.text for entity in ontolink.read_graph(settings.source) for name in entity.names})
    with tempfile.TemporaryDirectory() as folder:
        table, output = Path(folder, "terms.csv"), Path(folder, "linked.csv")
        for count in (1, settings.terms):
            with table.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([term] for term in ["term", *random.Random(0).sample(names, count)])
            own = measure([*ONTOLINK, "link", table, "--column", "term", "--kb", settings.kb, "-o", output])
            print(f"{count} terms: ontolink {own}; TF-IDF {measure(python(_TF_IDF, table, settings.kb, output))}")


if __name__ == "__main__":
    main()
