telemetry:
  enabled: false

nux:
  enabled: false

# A file lock keeps runs on one data set apart, so a run that was killed while STARTED holds no slot.
concurrency:
  runs:
    max_concurrent_runs: -1

run_retries:
  enabled: true
  max_retries: 2

# The sensor fails on every tick while a folder is missing. Dagster would keep those ticks for ever.
retention:
  sensor:
    purge_after_days:
      skipped: 7
      failure: 7

# Everything that a run has to say is in its event log. Capturing its output would take the terminal's bar away.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
