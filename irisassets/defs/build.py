"""The definitions for one catalog."""

import dagster as dg

from irisassets.defs.answers import answer_assets, virtual_assets
from irisassets.defs.assets import table_assets
from irisassets.defs.checks import table_checks
from irisassets.defs.location import JOB, Location
from irisassets.defs.resources import Caller, session_resource
from irisassets.defs.schedules import nightly_schedule
from irisassets.defs.sensors import change_sensor
from irisassets.engine.store import Store
from irisassets.study import settings


def build_defs(store: Store, prefix: str | None = None, caller: Caller | None = None) -> dg.Definitions:
    """Writes nothing, and needs no catalog yet: Dagster loads them often, and wherever the code is deployed."""
    known = settings.load(store) if store.settings_file.exists() else settings.Settings()
    location = Location(store, prefix, caller.dataset if caller else None)
    assets = [table_assets(location, known.grids.values()), answer_assets(location)]
    job = dg.define_asset_job(
        JOB,
        selection=assets,
        description="Bring all tables of one data set up to date. Rows that exist are not computed again.",
        # A retry takes a new snapshot, so the tables may be out of date even if only the report failed.
        run_tags={"dagster/retry_strategy": "ALL_STEPS"},
    )
    return dg.Definitions(
        assets=[*assets, *virtual_assets(location)],
        asset_checks=[table_checks(location)],
        jobs=[job],
        sensors=[change_sensor(location, known.schedule.sensor_seconds)],
        schedules=[nightly_schedule(location, known.schedule)],
        resources={"session": session_resource(store, caller)},
        # Steps in processes of their own cost seconds each. The parallel work is inside the assets.
        executor=dg.in_process_executor,
    )
