"""Messages for the user about rows that cannot be computed, or that should not be taken at face value."""

from collections.abc import Iterator

import polars as pl

from irisassets import fusion
from irisassets.catalog.protocol import Protocol
from irisassets.catalog.run import Run
from irisassets.catalog.snapshot import Snapshot
from irisassets.catalog.store import tagged
from irisassets.tables.scores import SCORES


def on_design(snapshot: Snapshot) -> Iterator[str]:
    name, design = snapshot.name, snapshot.design
    if snapshot.metrics_note:
        yield snapshot.metrics_note
    if design.fuses and not design.trains:
        yield (
            f"The predictor needs ground truth for at least {fusion.MINIMUM_IMAGES} training images, and {name} has "
            f"it for {len(design.subsets['train with truth'])}. Pairwise fusion is left out; the single segmenters "
            "and consensus are not affected."
        )
    elif design.fuses and not design.subsets["test"]:
        yield f"{name} has no image in its test half, on which alone fusion is judged."

    yield from _on_coverage(snapshot)

    genuine = Protocol(design.labels.lazy()).pairs.genuine
    if not genuine.any():
        yield f"{name} has no genuine pairs, since no eye has two images. It has no EER."
    elif genuine.all():
        yield f"{name} has no impostor pairs, since it has only one eye. It has no EER."


def _on_coverage(snapshot: Snapshot) -> Iterator[str]:
    design = snapshot.design
    for folder in design.partial_folders:
        note = (
            f"{folder} has masks for {len(snapshot.masks[folder]):,} of the {len(snapshot.images):,} images. The "
            "leaderboard judges it, and its rivals beside it, on those alone."
        )
        if design.trains and folder in design.unfused_folders:
            note += " It is not fused with other segmenters, since that takes a mask for every test image."
        yield note
    folders = [set(covered) for covered in design.mask_folders.values()]
    if folders and not set.intersection(*folders):
        yield (
            "No image has a mask in every folder, so the leaderboard has no split `all`. It has one for each "
            "folder's own images."
        )


def on_imports(run: Run) -> Iterator[str]:
    """Whether imported scores still hold shows only once the pictures have been made."""
    for matcher in run.store.matchers(run.name) if run.state(SCORES) == "current" else ():
        used = (
            run.scan(SCORES).filter(pl.col("segmenter") == matcher).select("scenario", "condition").unique()
        )
        stored = (run.store.imports / run.name / matcher).glob("*/[!.]*.parquet")
        lists = {(scenario, tagged(condition, "")) for scenario, condition in used.collect().iter_rows()}
        if any((path.parent.name, path.stem[:-8]) not in lists for path in stored):
            yield (
                f"Scores of {matcher} are left out, since the images, pairs, grid or codecs of {run.name} have "
                "changed since their export. Export the variants and import the scores again."
            )


def everything(run: Run) -> list[str]:
    return [*on_design(run.snapshot), *on_imports(run)]
