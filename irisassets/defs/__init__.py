"""Everything that knows Dagster. The assets only connect tables to it."""
