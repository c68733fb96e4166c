"""Whether built pages, which have no vectors, rank fairly beside pages that have them.

    python benchmarks/build_ranking.py FOLDER

FOLDER is a test collection, as for search_quality.py. Every other document is built as a note of a
vault, and the rest are pages of the wiki. Exits 1 where the built half's share of the top ten is
more than 0.1 from its share of the relevant documents.
"""

import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from search_quality import discounted, records

from copydesk import Project
from copydesk.prose.words import STOP_WORDS, words

BAR = 0.1


def prepare(data: Path, scratch: Path) -> None:
    places = (scratch / "vault", scratch / "project/wiki")
    for place in places:
        place.mkdir(parents=True)
    for number, doc in enumerate(records(data / "docs.jsonl")):
        (places[number % 2] / f"{doc['id']}.md").write_text(f"# {doc['title']}\n\n{doc['text']}\n")
    project = Project(scratch / "project")
    project.build(places[0], vault=True)
    project.reindex()


def measure(data: Path, scratch: Path) -> bool:
    project, relevant = Project(scratch / "project"), defaultdict(set)
    for judged in records(data / "qrels.jsonl"):
        if judged["relevance"]:
            relevant[judged["query_id"]].add(judged["doc_id"])
    built = {note.stem for note in (scratch / "vault").iterdir()}
    scores, shown, deserved, shown_briefly = [], [], [], []
    for query in records(data / "queries.jsonl"):
        wanted = relevant[query["id"]]
        found = [hit.id.rpartition("/")[2] for hit in project.query(query["text"], top_k=10)]
        scores.append(discounted([n in wanted for n in found]) / discounted([True] * len(wanted)))
        shown += [name in built for name in found]
        last_two = [word for word in words(query["text"]) if word not in STOP_WORDS][-2:]
        shown_briefly += [hit.category == "vault" for hit in project.query(" ".join(last_two), 10)]
        deserved += [name in built for name in wanted]
    share, brief, due = map(statistics.mean, (shown, shown_briefly, deserved))
    print(f"nDCG@10 {statistics.mean(scores):.3f} over {len(scores)} queries")
    print(f"built pages are {share:.0%} of the top ten, and {due:.0%} of the relevant documents")
    print(f"with each query cut to two words, they are {brief:.0%} of the top ten")
    return max(abs(share - due), abs(brief - due)) <= BAR


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(sys.argv[1]), Path(folder))
        sys.exit(0 if measure(Path(sys.argv[1]), Path(folder)) else 1)
