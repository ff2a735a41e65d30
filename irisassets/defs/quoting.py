"""Lets Dagster keep its history in a folder with ? or % in its path.

Dagster puts the path into a URL without quoting it, and has no setting for that URL. Each of its processes imports
the instance's class before it opens a database, so naming `Instance` as that class mends them all.
"""

from pathlib import Path

import dagster as dg
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage.event_log.sqlite import sqlite_event_log
from dagster._core.storage.runs.sqlite import sqlite_run_storage
from dagster._core.storage.schedules.sqlite import sqlite_schedule_storage
from sqlalchemy import URL


class Instance(dg.DagsterInstance):
    @classmethod
    def config_schema(cls) -> dict[str, object]:
        return {}

    config_defaults = staticmethod(InstanceRef.config_defaults)


def _url(base_dir: str, db_name: str) -> str:
    return URL.create("sqlite", database=str(Path(base_dir, f"{db_name}.db"))).render_as_string()


for _module in (sqlite_event_log, sqlite_run_storage, sqlite_schedule_storage):
    vars(_module)["create_db_conn_string"] = _url
