"""Plain DuckDB clients of several versions, each in a process of its own."""

import math
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from irisassets.database import connection as database
from irisassets.database.views import columns

# Folders named duckdb-<version>. `make test` always names them, so there a missing one fails and is not skipped.
OLD = [
    pytest.param(Path(each).resolve(), id=Path(each).name)
    for each in os.environ.get("OLD_DUCKDBS", "").split()
]
OLD = OLD or [pytest.param(None, marks=pytest.mark.skip("needs the older DuckDBs that `make test` installs"))]
ALL = [pytest.param(None, id="ours"), *OLD]


def ask(client, jobs, scratch):
    """Each job is a working folder, a database, a statement to run first, and queries."""
    (scratch / "jobs").write_bytes(pickle.dumps(jobs))
    subprocess.run(
        [sys.executable, Path(__file__).with_name("other_client.py"), scratch / "jobs", scratch / "answers"],
        env=os.environ | {"PYTHONPATH": str(client or "")},
        check=True,
    )
    version, answers = pickle.loads((scratch / "answers").read_bytes())
    assert client is None or version.startswith(client.name.removeprefix("duckdb-") + "."), version
    return answers


def assert_same_views(store, client, scratch):
    """The client, on `catalog.duckdb` itself, gets the columns and rows that irisassets gets."""
    with database.connect(store) as connection:
        queries = [
            f"FROM {name}" + " WHERE probe LIKE '%2.png'" * (name == "scores") for name in columns(connection)
        ]
        (answers,) = ask(client, [(scratch, str(store.database), "", queries)], scratch)
        for query, answer in zip(queries, answers, strict=True):
            assert not isinstance(answer, str), (query, answer)
            result = connection.execute(query)
            assert answer[0] == [(name, str(kind)) for name, kind, *_ in result.description], query
            ours, theirs = result.fetchall(), answer[1]
            if ".table_" not in query:  # whose order is the paper's
                ours, theirs = sorted(ours, key=_order), sorted(theirs, key=_order)
            assert len(ours) == len(theirs), query
            for row, other in zip(ours, theirs, strict=True):
                assert row == other or all(map(_same, row, other)), (query, row, other)


def _same(ours, theirs):
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-12)
    return repr(ours) == repr(theirs)  # a list may hold NaN


def _order(row):
    """Sums differ in their last digits, so they come last."""
    return repr(sorted(row, key=lambda value: isinstance(value, float)))
