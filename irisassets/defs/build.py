"""The definitions for one catalog."""

import dagster as dg

from irisassets.catalog import datasets
from irisassets.catalog.store import Store
from irisassets.defs.assets import table_assets, view_specs
from irisassets.defs.checks import table_checks
from irisassets.defs.jobs import JOB
from irisassets.defs.report import report_asset
from irisassets.defs.resources import Engine
from irisassets.defs.schedules import nightly_schedule
from irisassets.defs.sensors import change_sensor
from irisassets.tables import TABLES


def build_defs(store: Store, engine: Engine | None = None) -> dg.Definitions:
    settings = datasets.prepare(store, TABLES)
    return dg.Definitions(
        assets=[table_assets(), report_asset(), *view_specs(store)],
        asset_checks=[table_checks(store)],
        jobs=[JOB],
        sensors=[change_sensor(store, settings.schedule.sensor_seconds)],
        schedules=[nightly_schedule(store, settings.schedule)],
        resources={"engine": engine or Engine(catalog=str(store.root))},
        # Steps in processes of their own cost seconds each. The parallel work is inside the assets.
        executor=dg.in_process_executor,
    )
