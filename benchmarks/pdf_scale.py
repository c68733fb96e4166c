"""How the time and memory for reading a PDF grow with its pages.

    python benchmarks/pdf_scale.py [--pages 600] [--reader pdfium]

Writes a PDF of that many pages and one of a tenth as many: two columns of prose, a ruled table, a
running header and a page number on each. Each is read three times in a new process. The time is
the least CPU time, without imports; the memory is the peak of the whole process.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import textwrap
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.pdfs import Sheet, pdf, read

from copydesk.readers.pdf.pdfium import PdfiumReader
from copydesk.readers.pdf.plumber import PdfplumberReader

READERS = {reader.name: reader for reader in (PdfiumReader(), PdfplumberReader())}
VOCABULARY = "the a of ramp hose berth engineer inspects before every sailing tide chain is logged"


def sheet(number: int) -> Sheet:
    chance = random.Random(number)
    page = Sheet().text(72, 40, "Harbour manual").text(300, 760, str(number))
    for x in (72, 320):
        prose = " ".join(chance.choices(VOCABULARY.split(), k=330))
        page.lines(x, 80, textwrap.wrap(prose, 46)[:40])
    figures = [[f"{chance.uniform(-99, 99):.2f}" for _ in range(4)] for _ in range(6)]
    header = ["North", "South", "East", "West"]
    return page.table([72, 190, 310, 430, 540], 590, [header, *figures], ruled=True)


def measure(data: bytes, pages: int, reader: str) -> tuple[float, float]:
    """CPU seconds and megabytes."""
    read(pdf(sheet(1)), READERS[reader])
    start = time.process_time()
    document = read(data, READERS[reader])
    seconds = time.process_time() - start
    if len(document.segments) != pages:
        raise SystemExit(f"only {len(document.segments)} of {pages} pages were read")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pages", type=int, default=600)
    parser.add_argument("--reader", choices=READERS, default="pdfium")
    arguments = parser.parse_args()
    files = {n: pdf(*map(sheet, range(1, n + 1))) for n in (arguments.pages // 10, arguments.pages)}
    runs: dict[int, list[tuple[float, float]]] = {pages: [] for pages in files}
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for pages in [*files] * 3:
            runs[pages].append(pool.submit(measure, files[pages], pages, arguments.reader).result())
    for pages, results in runs.items():
        print(f"{pages} pages: {min(results)[0]:.2f} s, {max(mb for _, mb in results):.0f} MB")
    small, large = (min(results)[0] for results in runs.values())
    print(f"ten times the pages: {large / small:.1f} times the time")


if __name__ == "__main__":
    main()
