"""The one job, which the UI, the command line, the sensor and the schedule all run."""

import dagster as dg

JOB = dg.define_asset_job(
    "study",
    description="Bring all tables of one data set up to date. Rows that exist are not computed again.",
    # A failed run publishes nothing that replaces older rows, so its retry has to pass through every step.
    run_tags={"dagster/retry_strategy": "ALL_STEPS"},
)
