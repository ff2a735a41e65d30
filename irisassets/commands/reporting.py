"""The command `report`."""

import sys

from irisassets.catalog import settings
from irisassets.catalog.store import Store
from irisassets.errors import InputError
from irisassets.report import page, results


def report(names: list[str], with_images: bool) -> None:
    store = Store()
    known = settings.load(store)
    for name in names:
        known.dataset(name)
    if not known.datasets:
        raise InputError(
            "The catalog has no data sets. Add one with `irisassets add`, or try `irisassets demo`."
        )

    troubles = []
    for name in dict.fromkeys(names or known.datasets):
        try:
            with results.read(store, name) as found:
                print(page.write(found, with_images), flush=True)
            if found.doubt:
                print(f"Warning: {found.doubt}", file=sys.stderr)
        except InputError as error:  # a data set that was never run does not hold up the others
            troubles.append(str(error))
    if troubles:
        raise InputError("\n".join(troubles))
