"""Adding and removing data sets, and holding one for a run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import tomlkit
from filelock import Timeout

from irisassets import datasets
from irisassets.catalog import database, settings
from irisassets.catalog.store import Store
from irisassets.catalog.study import Study
from irisassets.catalog.table import Table
from irisassets.errors import InputError


def prepare(store: Store, tables: Sequence[Table]) -> settings.Settings:
    """Make the folder fit this release and the settings. Data sets that these no longer name are retired."""
    current = settings.load(store)
    store.declare(tables)
    for name in store.datasets() - current.datasets.keys():
        with suppress(Timeout), store.lock(name).acquire(blocking=False):
            for table in tables:
                store.retire(table.name, name)
    database.refresh(store)
    return current


def add(
    store: Store,
    name: str,
    images: Path,
    ground_truth: Path | None = None,
    manifest: Path | None = None,
    grid: str = "quick",
    subjects: int | None = None,
) -> Study:
    """Look at a folder, decide what depends on the whole set, and write that to the settings."""
    settings.check_name(name)
    known = settings.load(store) if store.settings_file.exists() else settings.Settings()
    known.grid(grid)
    paths = {"images": images, "ground_truth": ground_truth, "manifest": manifest}
    places = {key: path.expanduser().resolve() for key, path in paths.items() if path}
    if name in known.datasets:
        raise InputError(
            f"The catalog already has a data set {name!r}. Edit it in {store.settings_file}, or choose another name."
        )
    entry: dict[str, object] = {**places, "grid": grid}
    if subjects is not None:
        everyone = datasets.survey(places["images"], None, places.get("manifest")).images
        entry["subjects"] = datasets.spread([image.subject for image in everyone], subjects)
    trial = known.model_copy(update={"datasets": {name: settings.Dataset.model_validate(entry)}})
    study = Study(store, trial, name)
    entry |= {key: _portable(path, store) for key, path in places.items()} | _diameters(study)

    store.create()
    with settings.editing(store) as document:
        document.setdefault("datasets", tomlkit.table(is_super_table=True))[name] = entry
    return study


@contextmanager
def hold(store: Store, name: str, say: Callable[[str], None], download: bool = False) -> Iterator[Study]:
    """Wait until no one else changes the data set, then take it as it is."""
    lock = store.lock(name)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(f"Waiting for another run on {name} to finish.")
        lock.acquire()
    try:
        study = Study(store, settings.load(store), name, download)
        study.sample(1)  # a folder of broken files must not empty the tables
        if not (study.dataset.pupil_diameters and study.dataset.iris_diameters):
            # An entry that was typed in. Estimated anew on each run, sizes would drift as images come and go.
            with settings.editing(store) as document:
                document["datasets"][name].update(_diameters(study))
        yield study
    finally:
        lock.release()


def remove(store: Store, name: str, tables: Sequence[Table]) -> None:
    """Delete a data set's rows and its settings, but nothing of its source folders."""
    with store.lock(name):
        for table in tables:
            store.retire(table.name, name)
        with settings.editing(store) as document:
            document.get("datasets", {}).pop(name, None)
        store.discard(name)


def _diameters(study: Study) -> dict[str, object]:
    sizes = study.sizes
    return {"pupil_diameters": [*map(int, sizes.pupil)], "iris_diameters": [*map(int, sizes.iris)]}


def _portable(path: Path, store: Store) -> str:
    """What lies inside the catalog moves with it."""
    return (path.relative_to(store.root) if path.is_relative_to(store.root) else path).as_posix()
