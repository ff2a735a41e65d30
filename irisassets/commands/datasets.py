"""The commands `add`, `status`, `prune` and `remove`."""

from collections import Counter
from pathlib import Path

import typer

from irisassets.catalog import datasets, settings, upkeep
from irisassets.catalog.inspection import inspect
from irisassets.catalog.store import Store
from irisassets.catalog.study import Study
from irisassets.errors import InputError
from irisassets.formats import cell, table
from irisassets.tables import TABLES


def add(
    name: str, folder: Path, truth: Path | None, manifest: Path | None, grid: str, subjects: int | None
) -> None:
    store = Store()
    study = datasets.add(store, name, folder, truth, manifest, grid, subjects)
    datasets.prepare(store, TABLES)
    describe(study)
    print(f"Next: irisassets run {name}")


def describe(study: Study) -> None:
    found = inspect(study)
    images = [image for image in study.survey.images if image.image_id not in found.unreadable]
    halves = Counter(image.split for image in images)
    print(f"{study.name}: layout {study.survey.layout}, grid {study.dataset.grid}")
    print(
        f"  {len(images):,} images, {len({image.subject for image in images}):,} subjects, "
        f"{len({(image.subject, image.eye) for image in images}):,} eyes"
    )
    print(f"  split {halves['train']:,} / {halves['test']:,} (train / test)")
    print(f"  {found.masks:,} masks paired, {sum(bool(image.points) for image in images):,} with point files")
    print("  pupils {} to {} and irises {} to {} pixels across".format(*study.sizes.pupil, *study.sizes.iris))
    for reason, paths in found.problems.items():
        print(f"  {len(paths):,} {reason} (such as {cell(paths[0])})")
    for stored in TABLES:
        for note in stored.notes(study):
            print(note)


def status() -> None:
    store = Store()
    known = datasets.prepare(store, TABLES)
    if not known.datasets:
        print("The catalog has no data sets. Add one with `irisassets add`.")
    troubles = []
    for name, dataset in known.datasets.items():
        print(f"{name}: grid {dataset.grid}" + ", a run is under way" * store.is_locked(name))
        try:
            study = Study(store, known, name)
            print(table(upkeep.status(study, TABLES)))
        except InputError as error:
            troubles.append(f"{name}: {error}")
            continue
        for note in (note for stored in TABLES for note in stored.notes(study)):
            print(note, end="\n\n")
    print(f"Cache: {upkeep.disk_use(store.cache) / 1e6:,.1f} MB, which `irisassets prune` frees.")
    if troubles:
        raise InputError("\n".join(troubles))


def prune() -> None:
    store = Store()
    datasets.prepare(store, TABLES)
    print(f"Freed {upkeep.prune(store, TABLES, print) / 1e6:,.1f} MB.")


def remove(name: str, yes: bool) -> None:
    store = Store()
    if name not in store.datasets() | store.leftovers():
        settings.load(store).dataset(name)
    if not yes:
        typer.confirm(
            f"Delete everything computed for {name}? Its source folders are not touched.", abort=True
        )
    datasets.remove(store, name, TABLES)
    print(f"Removed {name}.")
