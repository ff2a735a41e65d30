"""The files in a data set's folders that are not used."""

from collections.abc import Iterator

import polars as pl

from irisassets import datasets
from irisassets.catalog.recipes import recipe
from irisassets.catalog.study import Study
from irisassets.catalog.table import Block, Column, Row, Table, per_dataset
from irisassets.catalog.work import Work
from irisassets.errors import Failure
from irisassets.tables import columns, images

VERSION = 1


def plan(study: Study) -> Iterator[Block]:
    def given(_: str) -> object:
        return study.survey.skipped, {name: study.opened[image.path] for name, image in study.images.items()}

    key = study.whole(recipe("skipped_files", VERSION, images.RECIPE, study.survey.skipped))
    return per_dataset(study, key, given=given, rows=len(study.survey.skipped))


def compute(work: Work) -> Iterator[Row]:
    skipped, files = work.given
    for path, reason in {(file.path, file.reason): None for file in skipped}:
        yield {"path": path, "reason": reason}
    stored = set(work.scan("images").select("image_id").collect().to_series())
    for name in sorted(files.keys() - stored):
        try:
            datasets.read_image(files[name].content())
        except Failure as failure:
            yield {"path": name, "reason": str(failure)}


TABLE = Table(
    name="skipped_files",
    description="One row for each file in the source folders that is not used. The view problems has more.",
    stage="sources",
    version=VERSION,
    reads=(images.TABLE,),
    columns=columns.DATASET
    | {"path": Column(pl.String, "The file."), "reason": Column(pl.String, "What is wrong with it.")},
    key=("path", "reason"),
    item="dataset",
    cell=(),
    plan=plan,
    compute=compute,
    summary=lambda rows: rows.group_by("reason").agg(files=pl.len()),
)
