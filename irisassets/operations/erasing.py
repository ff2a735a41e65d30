"""Deleting: the cache, all that was made of images that are gone, and whole data sets.

Only files that irisassets wrote are ever deleted.
"""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from irisassets.engine.run import Run
from irisassets.engine.store import Store, spelled_otherwise
from irisassets.engine.table import Table
from irisassets.errors import InputError
from irisassets.operations import datasets, for_each, withdrawal
from irisassets.operations.ownership import delete_own, is_foreign
from irisassets.study import imports, settings
from irisassets.tables import migration

Say = Callable[[str], object]


def prune(store: Store, tables: Sequence[Table], say: Say) -> int:
    """Delete all rows that are not in the tables, and those of removed images. Gives the bytes freed.

    It fails if anything may still name or show a person whose files were deleted.
    """
    known = datasets.prepare(store, tables).datasets

    def prune_one(name: str) -> int:
        if name in known:
            with datasets.locked(store, name, say) as snapshot:
                withdrawal.erase_removed_images(Run(snapshot, tables, verify=True), say)
                return delete_own(store.cache / name)
        if imports.names(store, name):
            say(
                f"{store.imports / name} holds imported scores of a data set that the settings do not name. If you "
                f"renamed it, rename that folder too. `irisassets remove {name}` deletes them."
            )
        with store.lock(name):
            if spelled_otherwise(name, known) is None:
                store.report(name).unlink(missing_ok=True)
            return delete_own(store.cache / name)

    _delete_old_history(store, say)
    freed = sum(delete_own(store.tables / name) for name in migration.RETIRED)
    freed += sum(for_each(sorted(known.keys() | store.leftovers()), prune_one))
    for path in sorted(path for path in store.cache.rglob("*") if is_foreign(path)):
        say(f"{path} is kept, since irisassets did not write it.")
    return freed


def remove(store: Store, name: str, tables: Sequence[Table], say: Say, confirm: Say) -> int:
    """Delete a data set's rows, imported scores and settings. Gives the bytes freed."""
    known = settings.load(store)
    # Where the disk ignores case, another spelling would lead to the files of a data set that was not named.
    if name not in store.datasets() | store.leftovers() or spelled_otherwise(name, known.datasets):
        known.dataset(name)
    question = f"Delete everything computed for {settings.check_name(name)}"
    if matchers := imports.names(store, name):
        question += f", and what was imported for {', '.join(matchers)}, which cannot be computed again"
    confirm(f"{question}? Its source folders are not touched.")
    _delete_old_history(store, say)
    with datasets.waiting(store, name, say):
        datasets.retire(store, tables, name)
        store.report(name).unlink(missing_ok=True)
        with settings.editing(store) as document:
            document.get("datasets", {}).pop(name, None)
        freed = delete_own(store.imports / name) + delete_own(store.cache / name)
    Path(store.lock(name).lock_file).unlink(missing_ok=True)
    return freed


def remove_matcher(store: Store, name: str, matcher: str, say: Say, confirm: Say) -> int:
    known = imports.names(store, name) if name in store.leftovers() else []
    if matcher not in known:
        choices = f" Choose from: {', '.join(known)}." if known else ""
        raise InputError(f"{name} has no imported scores or masks of {matcher!r}.{choices}")
    confirm(f"Delete what was imported for {matcher}? It cannot be computed again.")
    with datasets.waiting(store, name, say):
        return delete_own(store.imports / name / matcher)


def _delete_old_history(store: Store, say: Say) -> None:
    if not migration.has_old_history(store):
        return
    if store.is_locked("_ui") or any(map(store.is_locked, store.datasets())):
        raise InputError(
            f"Dagster's history in {store.dagster_home} was begun by an earlier release, which wrote people's labels "
            "into it. It cannot be deleted while it is in use. Stop the UI and any run, and try again."
        )
    shutil.rmtree(store.dagster_home)
    say("Deleted Dagster's history of runs, since an earlier release wrote people's labels into it.")
