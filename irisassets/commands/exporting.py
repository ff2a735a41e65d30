"""The command `export`."""

import shlex
from functools import partial
from pathlib import Path

from irisassets.catalog import datasets, settings
from irisassets.catalog.run import Run
from irisassets.catalog.store import Store
from irisassets.catalog.study import Study
from irisassets.exchange import vendor
from irisassets.exchange.folder import filling
from irisassets.tables import TABLES


def export(name: str, output: Path | None, variants: bool) -> None:
    store = Store()
    settings.load(store).dataset(name)
    folder = (output or Path(f"{name}-variants" if variants else f"{name}-export")).expanduser().resolve()
    with datasets.hold(store, name, print) as study:
        (_variants if variants else _results)(study, folder)


def _results(study: Study, folder: Path) -> None:
    from irisassets.exchange import export
    from irisassets.report import results

    run = Run(study)
    run.require(*TABLES)
    scores = export.count_scores(run)
    size = scores * export.SCORE_LINE_BYTES
    about = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
    print(f"Exporting {study.name}. Its {scores:,} scores will take about {about}.", flush=True)
    with results.read(study.store, study.name, run) as found:
        writers = {
            "tables": partial(export.write_tables, found),
            "figures": partial(export.write_figures, found),
            "masks": partial(export.write_masks, run),
            "scores": partial(export.write_scores, run),
        }
        with filling(folder, study) as draft:
            for entry, write in writers.items():
                print(f"  {entry:<8} {write(draft / entry):>9,} files", flush=True)
    print(folder)


def _variants(study: Study, folder: Path) -> None:
    with filling(folder, study) as draft:
        files, pairs = vendor.export_variants(study, draft)
    print(
        f"Wrote {files:,} image files and a list of {pairs:,} pairs to {folder}. Next:\n"
        "  1. Let your matcher compare the two files in each row of pairs.csv.\n"
        "  2. Put its result in the column score. Leave that empty where it fails.\n"
        f"  3. irisassets import-scores {study.name} {shlex.quote(str(folder / 'pairs.csv'))} --similarity\n"
        "     Pass --distance instead if a low score means the same eye."
    )
