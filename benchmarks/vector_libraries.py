"""What a process pays to search 50,000 vectors on disk once, with usearch and with LanceDB.

    python benchmarks/vector_libraries.py        (after `pip install lancedb`)

Both index the same vectors with HNSW, rounded to 8 bits. The costs are the medians of five
processes, less those of one that only imports NumPy.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import lancedb
import numpy as np
import pyarrow
from flat_memory import measured
from lancedb.index import HnswSq
from usearch.index import Index

COUNT = 50_000
DIMENSIONS = 384
START = f"import sys, pathlib, numpy; asked = numpy.ones({DIMENSIONS}, 'float32')\n"
SEARCHES = {
    "usearch": "from usearch.index import Index\n"
    "assert len(Index.restore(sys.argv[1] + '/usearch', view=True).search(asked, 200)) == 200",
    "LanceDB": "import lancedb\n"
    "table = lancedb.connect(sys.argv[1]).open_table('lance')\n"
    "assert len(table.search(asked).metric('cosine').limit(200).to_arrow()) == 200",
}


def build(folder: Path) -> None:
    chance = np.random.default_rng(0)
    centres = chance.standard_normal((500, DIMENSIONS))
    scatter = chance.standard_normal((COUNT, DIMENSIONS))
    vectors = (centres[np.arange(COUNT) % len(centres)] + scatter).astype(np.float32)
    index = Index(ndim=DIMENSIONS, metric="cos", dtype="i8")
    index.add(np.arange(COUNT), vectors)
    index.save(folder / "usearch")
    column = pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), DIMENSIONS)
    table = lancedb.connect(folder).create_table("lance", pyarrow.table({"vector": column}))
    table.create_index("vector", config=HnswSq(distance_type="cosine", m=16, ef_construction=128))


def cost(script: str, folder: str) -> list[float]:
    runs = [measured([sys.executable, "-c", START + script, folder]) for _ in range(5)]
    return [statistics.median(each) for each in zip(*runs, strict=True)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch))
        base_seconds, base_memory = cost("", scratch)
        for name, script in SEARCHES.items():
            seconds, memory = cost(script, scratch)
            print(f"{name}: {seconds - base_seconds:.2f} CPU s, {memory - base_memory:.0f} MB")
