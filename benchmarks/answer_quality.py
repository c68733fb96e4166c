"""How often `ask` shows a question's known answer within 150 words, and how often it declines.

    python benchmarks/answer_quality.py FOLDER [--language de] [--embedding MODEL] [--reranker ""]

FOLDER holds docs.jsonl (id, title, text) and questions.jsonl (question, answers). A question with
no answers should be declined. Or name a folder of Markdown files, and --questions FILE, whose
lines have one `answer` each. Every document is admitted.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

from workbench import CHARTER, admit_all, new_project

from copydesk import Project


def records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def main(given: argparse.Namespace, scratch: Path) -> None:
    listed = [] if given.questions else records(given.folder / "docs.jsonl")
    documents = {doc["id"]: f"# {doc['title']}\n\n{doc['text']}\n" for doc in listed}
    project, inbox = new_project(scratch, documents)
    (project.path / "charter.yaml").write_text(f"language: {given.language}\n{CHARTER}")
    models = {role: vars(given)[role] for role in ("embedding", "reranker")}
    named = {role: name for role, name in models.items() if name is not None}
    project = Project(project.path, settings={"models": named})
    admit_all(project, project.ingest(inbox if listed else given.folder).manifest)
    right, declined, started = [], [], time.process_time()
    for line in records(given.questions or given.folder / "questions.jsonl"):
        answer = project.ask(line["question"])
        if spans := line.get("answers", [line.get("answer")]):
            said = letters(answer.text) if answer.answered else ""
            right.append(any(letters(span) in said for span in spans))
        else:
            declined.append(not answer.answered)
    seconds = (time.process_time() - started) / (len(right) + len(declined))
    print(f"answered {statistics.mean(right):.3f} of {len(right)}; {seconds:.2f} CPU s each")
    if declined:
        print(f"declined {statistics.mean(declined):.3f} of the {len(declined)} with no answer")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--language", default="en")
    parser.add_argument("--embedding")
    parser.add_argument("--reranker")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
