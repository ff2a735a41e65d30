"""Messages for the user about rows that cannot be computed, or that should not be taken at face value."""

from collections.abc import Iterator
from contextlib import suppress

from irisassets import fusion
from irisassets.engine.parts import Damaged
from irisassets.engine.run import Run
from irisassets.kinds import LOCATOR
from irisassets.study.pairs import Protocol
from irisassets.study.snapshot import Snapshot
from irisassets.tables import migration, not_working, stored
from irisassets.tables.mapping import Row
from irisassets.tables.pictures.locations import LOCATIONS
from irisassets.tables.pictures.masks import MASKS
from irisassets.tables.rates.scores import SCORES
from irisassets.tables.sources.segmenters import SEGMENTERS

NOT_WORKING = "not working"


def on_design(snapshot: Snapshot) -> list[str]:
    return [note for notes in _on_design(snapshot).values() for note in notes]


def by_topic(run: Run[Snapshot]) -> dict[str, list[str]]:
    """All notes, each under the topic of the report to which it matters. `NOT_WORKING` has segmenters' names."""
    notes, broken = _on_design(run.snapshot), _not_working(run)
    return notes | {
        "quality": [*_on_metrics(run.snapshot)],
        "data": [*notes["data"], *_on_imports(run)],
        "segmenters": [*notes["segmenters"], *_on_not_working(broken)],
        NOT_WORKING: [row["segmenter"] for row in broken],
    }


def _on_design(snapshot: Snapshot) -> dict[str, list[str]]:
    return {
        "fusion": [*_on_fusion(snapshot)],
        "segmenters": [*_on_coverage(snapshot), *_on_lost_names(snapshot)],
        "recognition": [*_on_labels(snapshot)],
        "data": [] if snapshot.dataset.unlabelled else [*_on_pairs(snapshot)],
    }


def _on_metrics(snapshot: Snapshot) -> Iterator[str]:
    """The cause names a folder of this machine, so it is for whoever runs the data set, and not for the report."""
    asked = {metric for grid in snapshot.design.grids for metric in grid.metrics}
    if lacking := sorted(asked - set(snapshot.usable_metrics)):
        yield (
            f"Left out for want of their trained parameters: {', '.join(lacking)}. `irisassets status` says how to "
            "supply those."
        )


def _on_fusion(snapshot: Snapshot) -> Iterator[str]:
    name, design = snapshot.name, snapshot.design
    if design.fuses and not design.trains:
        yield (
            "Segmenters are not fused in pairs, because learning when to fuse takes ground truth for at least "
            f"{fusion.MINIMUM_IMAGES} training images, and {name} has it for "
            f"{len(design.subsets['train with truth'])}. Nothing else is affected."
        )
    elif design.fuses and not design.subsets["test"]:
        yield f"{name} has no image in its test half. Fusion is judged only on that half, so it has no results."


def _on_labels(snapshot: Snapshot) -> Iterator[str]:
    if snapshot.dataset.unlabelled:
        yield (
            f"{snapshot.name} has no labels, so no images are compared and there are no error rates. Intervals count "
            "each image as another person, and are too narrow if people recur."
        )


def _on_pairs(snapshot: Snapshot) -> Iterator[str]:
    genuine = Protocol(snapshot.design.labels.lazy()).pairs.genuine
    among = (
        " that its settings `pairs` and `across` let be compared"
        if snapshot.dataset.pairs or snapshot.across
        else ""
    )
    if not genuine.any():
        yield f"{snapshot.name} has no genuine pairs, which take two images of one eye{among}. It has no error rates."
    elif genuine.all():
        yield f"{snapshot.name} has no impostor pairs, which take two eyes{among}. It has no error rates."


def _on_coverage(snapshot: Snapshot) -> Iterator[str]:
    design = snapshot.design
    for folder in design.partial_folders:
        note = (
            f"{folder} has masks for {len(snapshot.masks[folder]):,} of the {len(snapshot.images):,} images. The "
            "leaderboard judges it and the other segmenters on those alone."
        )
        if design.trains and folder in design.systems.unfused_folders:
            note += " It is not fused with other segmenters, since that takes a mask for every test image."
        yield note
    folders = [set(covered) for covered in design.mask_folders.values()]
    if folders and not set.intersection(*folders):
        yield (
            "No image has a mask in every folder, so the leaderboard has no split `all`. It has one for each "
            "folder's own images."
        )


def _on_lost_names(snapshot: Snapshot) -> Iterator[str]:
    """The registry refuses a plug-in with a built-in name, but cannot know of one that is no longer installed."""
    with suppress(Damaged):
        before = stored.read(snapshot.store, SEGMENTERS, snapshot.name).filter(role="plug-in").collect()
        for name in sorted(set(before["segmenter"]) & set(snapshot.design.systems.with_role("built in"))):
            yield (
                f"The stored results of {name} are those of a plug-in, but the name now means a built-in segmenter, "
                "whose results replace them. To keep yours, install it under another name and add that to the grid."
            )


def on_results(run: Run[Snapshot]) -> list[str]:
    """What shows only once the rows have been computed."""
    return [*_on_imports(run), *_on_not_working(_not_working(run))]


def _not_working(run: Run[Snapshot]) -> list[Row]:
    if any(run.state(table) != "current" for table in (MASKS, LOCATIONS)):
        return []
    return not_working.segmenters(run.scan(MASKS), run.scan(LOCATIONS)).to_dicts()


def _on_not_working(segmenters: list[Row]) -> Iterator[str]:
    faults = {
        "failed": "gave no boundaries for {:,}",
        "unsure": "had a low confidence in {:,}",
        "astray": f"was far from the iris that {LOCATOR} is sure of in {{:,}}",
    }
    locator_works = all(row["segmenter"] != LOCATOR for row in segmenters)
    for row in segmenters:
        counts = ", and ".join(words.format(row[fault]) for fault, words in faults.items() if row[fault])
        note = f"{row['segmenter']} does not work on these images. Of {row['images']:,}, it {counts}. "
        if row["segmenter"] == LOCATOR:
            yield note + (
                "Do not rely on its results, on cropped and masked records or on the measures of captures. Check "
                "that the images show open, upright eyes."
            )
        else:
            yield (
                note
                + "Do not rely on its results."
                + (f" The segmenter {LOCATOR} does work on them." if locator_works else "")
            )


def _on_imports(run: Run[Snapshot]) -> Iterator[str]:
    """Which imported scores count shows only once the pictures have been made."""
    again = f"`irisassets export {run.name} --variants` lists the pairs."
    for matcher in run.snapshot.matchers if run.state(SCORES) == "current" else ():
        scored = run.scan(SCORES).filter(segmenter=matcher).select("condition", "scenario", "complete")
        lists = scored.unique().collect()["complete"]
        if lists.is_empty():
            yield f"The scores of {matcher} are left out: none is of two pictures that {run.name} has now. {again}"
        elif not lists.all():
            yield (
                f"{matcher} has no rates for {(~lists).sum():,} of its {len(lists):,} lists, since some of their pairs "
                f"have no score yet. {again} Import those scores, or repeat an import with `--missing failed`."
            )
    for matcher in sorted({path.parent.parent.name for path in migration.old_imports(run.store, run.name)}):
        yield (
            f"Some scores of {matcher} are left out. An earlier release stored them for other images, pairs or codecs "
            f"than {run.name} has now. They count again if that change is undone."
        )


def everything(run: Run[Snapshot]) -> list[str]:
    return [*filter(None, [run.snapshot.metrics_note]), *on_design(run.snapshot), *on_results(run)]
