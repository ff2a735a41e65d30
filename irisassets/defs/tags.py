"""The tags of a Dagster run that irisassets reads or sets."""

PARTITION = "dagster/partition"
BACKFILL = "dagster/backfill"
RETRIES = "dagster/max_retries"
CATALOG = "irisassets/catalog"  # only in a shared home
INPUTS = "irisassets/inputs"  # the fingerprint of what the run set out from
VERIFY = "irisassets/verify"  # a tag, since run config would have to repeat the catalog's path
