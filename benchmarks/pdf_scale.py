"""How the time and memory for reading a PDF grow with its pages.

    python benchmarks/pdf_scale.py [--pages 600] [--reader pdfium]

Writes a PDF of that many pages and one of a tenth as many: two columns of prose, a ruled table, a
running header and a page number on each. A new process reads the small one five times, the large
one, and the small one five times more, so that both meet the same load on the machine. Times are
CPU times without imports; the memory is the peak of the whole process.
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


def seconds_for(data: bytes, pages: int, reader: str) -> float:
    start = time.process_time()
    document = read(data, READERS[reader])
    seconds = time.process_time() - start
    if len(document.segments) != pages:
        raise SystemExit(f"only {len(document.segments)} of {pages} pages were read")
    return seconds


def measure(files: dict[int, bytes], reader: str) -> None:
    few, many = files
    read(pdf(sheet(1)), READERS[reader])
    times = [seconds_for(files[pages], pages, reader) for pages in [*[few] * 5, many, *[few] * 5]]
    large = times.pop(5)
    small = sum(times) / len(times)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{few} pages: {small:.2f} s\n{many} pages: {large:.2f} s, {megabytes:.0f} MB")
    print(f"ten times the pages: {large / small:.1f} times the time", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pages", type=int, default=600)
    parser.add_argument("--reader", choices=READERS, default="pdfium")
    arguments = parser.parse_args()
    files = {n: pdf(*map(sheet, range(1, n + 1))) for n in (arguments.pages // 10, arguments.pages)}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(measure, files, arguments.reader).result()


if __name__ == "__main__":
    main()
