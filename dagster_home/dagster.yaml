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
