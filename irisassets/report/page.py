"""The report as one HTML file that needs nothing else."""

import base64
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import jinja2
import polars as pl

from irisassets import formats
from irisassets.catalog.parts import write_whole
from irisassets.report import drawing, eyes, wording
from irisassets.report.exhibits import Chart
from irisassets.report.findings import findings
from irisassets.report.results import Results
from irisassets.report.sections import sections
from irisassets.tables import TABLES

MOST_ROWS = 200


def write(results: Results, with_images: bool = False) -> Path:
    path = results.store.report(results.name)
    write_whole(path, render(results, with_images).encode())
    return path


def render(results: Results, with_images: bool = False) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "data_url": data_url,
        "legend": drawing.legend,
        "panels": drawing.panels,
        "cells": _cells,
    }
    environment.tests["chart"] = lambda exhibit: isinstance(exhibit, Chart)
    return environment.get_template("report.html").render(
        results=results,
        facts=_facts(results) if results.in_step else [],
        findings=findings(results) if results.in_step else [],
        sections=sections(results) if results.in_step else [],
        galleries=eyes.galleries(results, with_images) if results.in_step else [],
        with_images=with_images,
        versions=dict(_versions(results)),
        written=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        most_rows=MOST_ROWS,
    )


def data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _facts(results: Results) -> list[str]:
    images = results["images"]
    shapes = images.select("width", "height").unique()
    return [
        wording.count(len(images), "image"),
        wording.count(images.n_unique(["subject", "eye"]), "eye"),
        wording.count(images["subject"].n_unique(), "subject"),
        "{} x {} pixels".format(*shapes.row(0))
        if len(shapes) == 1
        else wording.count(len(shapes), "image size"),
        f"ground truth for {truths:,}" if (truths := len(results["ground_truth"])) else "no ground truth",
        wording.count(len(results["conditions"].filter(pl.col("codec") != "none")), "compression setting"),
    ]


def _cells(rows: pl.DataFrame) -> list[list[tuple[str, bool]]]:
    """The heading and then each row, as texts and whether they are numbers. Empty columns are left out."""
    columns = [column for column in rows.head(MOST_ROWS) if column.count()]
    texts = [
        [
            re.sub(" (%|points)$", r", \1", column.name.replace("_pct", "_%").replace("_", " ")),
            *_texts(column),
        ]
        for column in columns
    ]
    numeric = [column.dtype.is_numeric() for column in columns]
    return [list(zip(line, numeric, strict=True)) for line in zip(*texts, strict=True)]


def _texts(column: pl.Series) -> list[str]:
    if column.name == "codec":
        return [wording.codec(name) for name in column]
    if not column.dtype.is_numeric():
        return [{True: "yes", False: "no"}.get(value) or formats.cell(value) for value in column]
    whole = column.dtype.is_integer() or column.name.endswith("bytes")
    digits = 0 if whole else 2 if column.name.endswith(("_pct", "_points")) else 3
    return ["" if value is None else f"{value:z,.{digits}f}" for value in column]


def _versions(results: Results) -> Iterator[tuple[str, str]]:
    """Those that made the rows, which need not be the ones installed now."""
    tables = [found for table in TABLES if (found := results.store.published(table.name, results.name))]
    recorded = sorted({tuple(version) for found in tables for version in found.versions})
    for kind, versions in groupby(recorded, itemgetter(0)):
        title = "Software" if kind == "software" else f"{kind.capitalize()}s"
        yield title, ", ".join(f"{name} {version}" for _, name, version in versions)
    if any(found.parts and not found.versions for found in tables):
        yield "Not recorded", "the versions behind tables that were stored in catalog format 1"
    for name, grid in results.grids.items():
        yield (
            f"Grid {name}",
            ", ".join(f"{key} = {value}" for key, value in grid.model_dump(mode="json").items()),
        )
    yield "Inputs", f"snapshot {tables[0].snapshot}"
