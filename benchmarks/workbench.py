"""What the benchmarks of the whole pipeline share: a scratch project, and invented documents."""

import json
import random
import resource
import sys
from pathlib import Path

from copydesk import Project

CHARTER = """\
scope:
  include:
    - {id: upkeep, description: Maintenance and inspection of pumps and valves and other machines.}
  exclude:
    - {id: social, description: Parties and lunch plans.}
"""
PARTS = "bearing seal gasket impeller coupling filter sensor relay shaft housing spring".split()  # noqa: SIM905
ACTS = "inspected greased replaced cleaned calibrated tightened tested flushed".split()  # noqa: SIM905
SYLLABLES = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"]


def new_project(folder: Path, documents: dict[str, str]) -> tuple[Project, Path]:
    inbox = folder / "inbox"
    inbox.mkdir(parents=True)
    for name, text in documents.items():
        (inbox / f"{name}.md").write_text(text, "utf-8")
    (folder / "project").mkdir()
    (folder / "project/charter.yaml").write_text(CHARTER)
    return Project(folder / "project"), inbox


def admit_all(project: Project, manifest: Path) -> None:
    decide_all(manifest)
    project.review(manifest)


def decide_all(manifest: Path) -> None:
    header, *lines = map(json.loads, manifest.read_text("utf-8").split("\n")[:-1])
    decided = [header, *(line | {"decision": "admit"} for line in lines)]
    manifest.write_text("".join(json.dumps(line) + "\n" for line in decided))


def invented_name(number: int) -> str:
    return "".join(random.Random(number).choices(SYLLABLES, k=4)).capitalize()


def invented_manual(number: int) -> str:
    """Five sentences about a machine of its own, so that it also makes a topic page."""
    chance, name = random.Random(-number), f"{invented_name(number)} pump"
    sentences = [f"The {name} is a machine in the {invented_name(chance.getrandbits(40))} hall."]
    for part in chance.sample(PARTS, 4):
        act, maker = chance.choice(ACTS), invented_name(chance.getrandbits(40))
        sentences.append(
            f"The {maker} {part} of the {name} is {act} every {chance.randint(2, 400)} days."
        )
    return f"# {name} manual\n\n{' '.join(sentences)}\n"


def peak_megabytes(who: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(who).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
