"""The one job, which the command line, the sensor and the schedule all run."""

import dagster as dg

JOB = dg.define_asset_job(
    "study",
    description="Bring all tables of one data set up to date. Rows that exist are not computed again.",
    # A retry takes a new snapshot, so the tables may be out of date even if only the report failed.
    run_tags={"dagster/retry_strategy": "ALL_STEPS"},
)
