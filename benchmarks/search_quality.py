"""nDCG@10 of `query` on a test collection, with every document admitted.

    python benchmarks/search_quality.py FOLDER

FOLDER holds docs.jsonl (id, title, text), queries.jsonl (id, text) and qrels.jsonl (query_id,
doc_id, relevance). Exits 1 below 0.42.
"""

import json
import math
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from workbench import admit_all, new_project

BAR = 0.42


def records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def discounted(hits: list[bool]) -> float:
    return sum(hit / math.log2(rank + 2) for rank, hit in enumerate(hits[:10]))


def main(data: Path, scratch: Path) -> bool:
    documents = {
        doc["id"]: f"# {doc['title']}\n\n{doc['text']}\n"
        for doc in records(data / "docs.jsonl")
        if doc["text"].strip()
    }
    project, inbox = new_project(scratch, documents)
    admit_all(project, project.ingest(inbox).manifest)
    relevant = defaultdict(set)
    for judged in records(data / "qrels.jsonl"):
        if judged["relevance"]:
            relevant[judged["query_id"]].add(judged["doc_id"])
    scores = []
    for query in records(data / "queries.jsonl"):
        wanted = relevant[query["id"]]
        hits = project.query(query["text"], top_k=10, category="source")
        found = [Path(hit.source_uri).stem in wanted for hit in hits]
        scores.append(discounted(found) / discounted([True] * len(wanted)))
    print(f"nDCG@10 {statistics.mean(scores):.3f} over {len(scores)} queries")
    return statistics.mean(scores) >= BAR


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(sys.argv[1]), Path(folder)) else 1)
