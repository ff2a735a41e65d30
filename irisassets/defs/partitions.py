"""Every asset has one partition for each data set in the settings."""

from collections.abc import Iterable

import dagster as dg

NAME = "irisassets_dataset"  # a Dagster instance may serve other projects too
DATASETS = dg.DynamicPartitionsDefinition(name=NAME)


def align(instance: dg.DagsterInstance, names: Iterable[str]) -> None:
    known, wanted = instance.get_dynamic_partitions(NAME), list(names)
    instance.add_dynamic_partitions(NAME, [name for name in wanted if name not in known])
    for name in set(known) - set(wanted):
        instance.delete_dynamic_partition(NAME, name)
