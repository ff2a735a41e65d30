"""Whether a report still says what it would say if it were written now. This is cheap to find out."""

from importlib.metadata import version

from irisassets.catalog.recipes import digest
from irisassets.catalog.store import Store
from irisassets.catalog.study import Study
from irisassets.catalog.views import views
from irisassets.tables import TABLES

VERSION = 1  # raise it whenever the same tables give another report


def notes(study: Study) -> list[str]:
    """Why some results are not to be had."""
    return [note for table in TABLES for note in table.notes(study)]


def of(study: Study) -> str:
    """A table's files get new names whenever it is published, so their names stand for its rows."""
    files = [sorted(path.name for path in study.store.folder(t.name, study.name).glob("*")) for t in TABLES]
    return digest(VERSION, version("irisassets"), views(), files, study.grid, notes(study))


def is_written(store: Store, dataset: str, edition: str) -> bool:
    if not store.report(dataset).is_file():
        return False
    with store.report(dataset).open("rb") as file:
        return f'<meta name="edition" content="{edition}">'.encode() in file.read(1000)
