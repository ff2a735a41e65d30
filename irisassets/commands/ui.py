"""The command `ui`."""

from irisassets.catalog import datasets, settings
from irisassets.catalog.store import Store
from irisassets.commands import demo
from irisassets.defs import launch
from irisassets.tables import TABLES


def ui(port: int) -> None:
    store = Store()
    store.create()
    if not settings.load(store).datasets:
        demo.add_demo(store)
    datasets.prepare(store, TABLES)
    launch.serve(store, port)
