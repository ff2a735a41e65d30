"""The commands `run` and `ui`."""

from irisassets.catalog import datasets, settings, upkeep
from irisassets.catalog.reader import Catalog
from irisassets.catalog.store import Store
from irisassets.catalog.study import Study
from irisassets.errors import InputError
from irisassets.formats import table
from irisassets.tables import TABLES


def run(names: list[str], workers: int | None = None, dask: str | None = None, dry_run: bool = False) -> None:
    store = Store()
    known = settings.load(store)
    for name in names:
        known.dataset(name)
    if not known.datasets:
        raise InputError(
            "The catalog has no data sets. Add one with `irisassets add`, or try `irisassets demo`."
        )
    if workers and dask:
        raise InputError("Give either --workers or --dask: a cluster has its own workers.")

    troubles = []
    for name in dict.fromkeys(names or known.datasets):
        print(f"{name}: grid {known.datasets[name].grid}", flush=True)
        try:
            if dry_run:
                print(table(upkeep.dry_run(Study(store, known, name), TABLES)))
            else:
                from irisassets.defs import launch

                launch.run(store, name, workers, dask)
                _count_problems(name)
                print(f"  Report: {store.report(name)}")
        except InputError as error:  # one missing folder does not hold up the other data sets
            troubles.append(f"{name}: {error}")
    if troubles:
        raise InputError("\n".join(troubles))


def _count_problems(name: str) -> None:
    query = "SELECT kind, count(*) FROM problems WHERE dataset = ? GROUP BY ALL ORDER BY ALL"
    if counts := [f"{count:,} {kind}" for kind, count in Catalog().sql(query, [name]).iter_rows()]:
        print(f'  Problems: {", ".join(counts)}. See: irisassets sql "from problems"')


def ui(port: int) -> None:
    from irisassets.commands import demo
    from irisassets.defs import launch

    store = Store()
    store.create()
    if not settings.load(store).datasets:
        demo.add_demo(store)
    datasets.prepare(store, TABLES)
    print(f"The UI will be at http://127.0.0.1:{port}. Stop it with Ctrl-C.", flush=True)
    launch.serve(store, port)
