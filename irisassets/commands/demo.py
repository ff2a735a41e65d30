"""The command `demo`: both studies on drawn eyes."""

from irisassets.catalog import datasets, settings
from irisassets.catalog.store import Store
from irisassets.commands import running
from irisassets.commands.datasets import describe
from irisassets.database.reader import Catalog
from irisassets.datasets import synthetic
from irisassets.errors import InputError
from irisassets.formats import table

NAME = "demo"
SUBJECTS, SAMPLES = 24, 3

HEADLINES = {
    "Equal error rates, uncompressed (Bergmüller et al., Table 6)": """
        SELECT * EXCLUDE dataset FROM recompression.table_6 WHERE dataset = $name""",
    "Rank correlation of quality and CAHT's error under JPEG (Bergmüller et al., Table 1)": """
        SELECT truth, metric, single, rec_75 FROM recompression.table_1 WHERE dataset = $name""",
    "Segmentation error E1, alone and fused in pairs (Wild et al., Table 5)": """
        SELECT segmenter, COLUMNS('^e1_') FROM fusion.table_5 WHERE dataset = $name""",
    "Equal error rates with LG, alone and fused in pairs (Wild et al., Table 6)": """
        SELECT segmenter, COLUMNS('_pct$') FROM fusion.table_6
        WHERE dataset = $name AND scenario = 'CCC' AND extractor = 'lg'""",
}


def demo(workers: int | None) -> None:
    store = Store()
    store.create()
    existing = settings.load(store).datasets.get(NAME)
    if existing is None:
        add_demo(store)
    elif existing.images != store.root / NAME / "images":
        raise InputError(
            f"This catalog has a data set {NAME!r} of your own. Use --catalog to name another folder."
        )
    running.run([NAME], workers)
    for title, query in HEADLINES.items():
        print(f"\n{title}\n{table(Catalog().sql(query, {'name': NAME}))}", end="")
    print(f"\nOpen the report in a browser: {store.report(NAME)}")


def add_demo(store: Store) -> None:
    folder = store.root / NAME
    print(f"Drawing synthetic eyes in {folder}", flush=True)
    synthetic.write(folder, SUBJECTS, SAMPLES)
    describe(datasets.add(store, NAME, folder / "images", folder / "truth"))
