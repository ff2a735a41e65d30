"""Starting a run, or the web server and the daemon, from the command line."""

import os
import sys
from pathlib import Path
from typing import NoReturn

import dagster as dg

from irisassets import bundled
from irisassets.catalog import settings
from irisassets.catalog.parts import write_whole
from irisassets.catalog.store import Store
from irisassets.defs import partitions
from irisassets.defs.build import build_defs
from irisassets.defs.jobs import JOB
from irisassets.defs.resources import Engine


def run(
    store: Store, name: str, workers: int | None = None, dask: str | None = None, verify: bool = False
) -> None:
    engine = Engine(catalog=str(store.root), workers=workers, dask=dask, verify=verify, terminal=True)
    job = build_defs(store, engine).resolve_job_def(JOB.name)
    with _instance(store) as instance:
        try:
            job.execute_in_process(
                run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
                instance=instance,
                partition_key=name,
                tags={"dagster/max_retries": "0"},  # the daemon cannot repeat a run that it did not launch
            )
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        except dg.DagsterUserCodeExecutionError as error:
            raise error.user_exception from None


def serve(store: Store, port: int) -> NoReturn:
    """Become `dagster dev`, so that signals reach it directly."""
    _instance(store).dispose()
    environment = os.environ | {"DAGSTER_HOME": str(_home(store)), "IRISASSETS_CATALOG": str(store.root)}
    environment["DAGSTER_DISABLE_TELEMETRY"] = "1"
    options = ["--workspace", str(bundled.WORKSPACE), "--host", "127.0.0.1", "--port", str(port)]
    os.execve(sys.executable, [sys.executable, "-m", "dagster", "dev", *options], environment)


def _home(store: Store) -> Path:
    return Path(os.environ.get("DAGSTER_HOME") or store.root / "dagster_home").resolve()


def _instance(store: Store) -> dg.DagsterInstance:
    home = _home(store)
    with store.lock("_dagster"):  # two first runs would both create its databases
        if not (home / "dagster.yaml").exists():
            write_whole(home / "dagster.yaml", bundled.DAGSTER_YAML.read_bytes())
        instance = dg.DagsterInstance.from_config(str(home))
        partitions.align(instance, settings.load(store).datasets)
    return instance
