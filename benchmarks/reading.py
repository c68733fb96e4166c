"""The CPU time of `copydesk read` beside its peers', on the same files in one run.

    python benchmarks/reading.py FOLDER... --markitdown PYTHON --xberg PYTHON --unstructured PYTHON

Each PYTHON is the interpreter of an environment that holds that peer, with compiled bytecode.
Imports and child processes count. Scans are left out, as OCR would outweigh all the rest.
Exits 1 where copydesk takes more than 0.08 of markitdown's time.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pypdfium2

BAR = 0.08
PEERS = {
    "markitdown": """
from markitdown import MarkItDown
converter = MarkItDown()
def read(path):
    return converter.convert(path).markdown
""",
    "xberg": """
import asyncio, xberg
config = xberg.ExtractionConfig(use_cache=False, disable_ocr=True, output_format="markdown")
def read(path):
    done = asyncio.run(xberg.extract(xberg.ExtractInput(kind="uri", uri=path), config))
    return done.results[0].content
""",
    "unstructured": """
from unstructured.partition.auto import partition
def read(path):
    return "\\n".join(element.text for element in partition(path, strategy="fast"))
""",
}
# Prints what `copydesk read --json` does, as far as it is counted here.
PEER_LOOP = """
import json, sys
for path in sys.argv[1:]:
    try:
        print(json.dumps({"markdown": read(path)}))
    except Exception as error:
        print(json.dumps({"markdown": "", "error": repr(error)}))
"""
NO_TELEMETRY = {"DO_NOT_TRACK": "true", "SCARF_NO_ANALYTICS": "true"}


@dataclass
class Run:
    seconds: float
    files_read: int


def is_scan(path: Path) -> bool:
    if path.suffix.lower() != ".pdf":
        return path.suffix.lower() in (".png", ".jpg", ".jpeg", ".tif", ".tiff")
    try:
        pages = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError:
        return False  # locked or damaged, which every tool has to find out
    return not any(page.get_textpage().get_text_range().strip() for page in pages)


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], files: list[Path]) -> Run:
    before = children_cpu()
    done = subprocess.run(
        [*command, *files], capture_output=True, text=True, env=os.environ | NO_TELEMETRY
    )
    seconds = children_cpu() - before
    results = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
    if len(results) != len(files):
        sys.exit(f"{command[0]} stopped after {len(results)} files:\n{done.stderr[-2000:]}")
    return Run(seconds, sum(bool((result["markdown"] or "").strip()) for result in results))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=1, help="report the median of this many")
    for peer in PEERS:
        parser.add_argument(f"--{peer}", metavar="PYTHON", required=peer == "markitdown")
    options = parser.parse_args()

    found = sorted(path for folder in options.folders for path in folder.rglob("*"))
    files = [path.resolve() for path in found if path.is_file() and not is_scan(path)]
    commands = {"copydesk": [str(Path(sys.executable).with_name("copydesk")), "read", "--json"]}
    for peer, program in PEERS.items():
        if python := getattr(options, peer):
            commands[peer] = [python, "-c", program + PEER_LOOP]
    rounds = [
        {tool: measure(command, files) for tool, command in commands.items()}
        for _ in range(options.rounds)
    ]

    seconds = {tool: statistics.median(runs[tool].seconds for runs in rounds) for tool in commands}
    print(f"{len(files)} files\n{'':14}{'CPU s':>8}{'of markitdown':>15}{'gave text':>11}")
    for tool, taken in seconds.items():
        share = taken / seconds["markitdown"]
        print(f"{tool:14}{taken:8.2f}{share:15.3f}{rounds[0][tool].files_read:11}")
    return int(seconds["copydesk"] > BAR * seconds["markitdown"])


if __name__ == "__main__":
    sys.exit(main())
