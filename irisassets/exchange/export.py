"""A data set's results as files for other tools: tables, figures, masks and scores."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import polars as pl

from irisassets import formats
from irisassets.catalog.design import UNCOMPRESSED
from irisassets.catalog.parts import scan
from irisassets.catalog.run import Run
from irisassets.exchange.paper_tables import LAYOUTS, paper_tables
from irisassets.report import drawing
from irisassets.report.exhibits import Chart
from irisassets.report.results import Results
from irisassets.report.sections import sections
from irisassets.tables import outlines, pictures, score_lists
from irisassets.tables.fused_masks import FUSED_MASKS
from irisassets.tables.images import IMAGES
from irisassets.tables.masks import MASKS
from irisassets.tables.scores import SCORES

# The last three have rows for each image or each step of a curve, which no paper prints.
VIEWS = (*LAYOUTS, "iris_quality", "doubtful_images", "discard_curves")
SCORE_LINE_BYTES = 14  # such as "-1 -0.4612345" and its line end


def write_tables(results: Results, folder: Path) -> int:
    """Each view that has rows, as CSV and most as LaTeX. Like the others, it gives the number of files."""
    files = {}
    for view in (view for view in VIEWS if len(results[view])):
        name = view.replace(".", "_")
        files[f"{name}.csv"] = formats.csv(results[view])
        if view in LAYOUTS:
            tables = paper_tables(view, results[view], results["conditions"])
            files |= {f"{name}{ending}.tex": text for ending, text in tables.items()}
    for name, text in files.items():
        _file(folder, name).write_bytes(text.encode())
    return len(files)


def write_figures(results: Results, folder: Path) -> int:
    exhibits = [
        exhibit for section in sections(replace(results, every_system=True)) for exhibit in section.exhibits
    ]
    charts = [exhibit for exhibit in exhibits if isinstance(exhibit, Chart)]
    for chart in charts:
        _file(folder, f"{chart.name}.pdf").write_bytes(drawing.sheet(chart, "pdf"))
    return len(charts)


def write_masks(run: Run, folder: Path) -> int:
    """`<segmenter>/<image>.png` for the uncompressed images: white is iris, and a failure is all black."""
    sizes = run.scan(IMAGES).select("image_id", "height", "width").collect()
    shapes = {name: (height, width) for name, height, width in sizes.iter_rows()}
    names = {name: str(PurePosixPath(name).with_suffix(".png")) for name in shapes}
    if len({name.casefold() for name in names.values()}) < len(names):  # a.bmp beside a.jpg
        names = {name: f"{name}.png" for name in shapes}
    files = 0
    for part in run.parts(MASKS) + run.parts(FUSED_MASKS):
        for row in scan([part.path]).filter(condition=UNCOMPRESSED).collect().iter_rows(named=True):
            mask = outlines.from_row(row, shapes[row["image_id"]]).mask
            _file(folder, row["segmenter"], names[row["image_id"]]).write_bytes(
                pictures.to_png(mask * np.uint8(255))
            )
            files += 1
    return files


def count_scores(run: Run) -> int:
    return sum(part.rows for part in run.parts(SCORES))


def write_scores(run: Run, folder: Path) -> int:
    """`<condition>/<segmenter>.<extractor>.<scenario>.txt` for bob.measure: 1 or -1, and a similarity.

    A part holds whole lists and fits in memory, which all scores together need not.
    """
    key = score_lists.CELL
    distance = pl.col("score")
    worst = distance.filter(distance.is_finite()).max().fill_null(0)
    finite = pl.when(distance.is_finite()).then(distance).otherwise(worst + worst.abs() + 1)
    files = 0
    for part in run.parts(SCORES):
        lists = scan([part.path]).select(*key, "genuine", "score").collect().partition_by(key, as_dict=True)
        for (condition, *system), pairs in lists.items():
            path = _file(folder, condition.replace("/", "_"), f"{'.'.join(system)}.txt")
            lines = pairs.select(label=2 * pl.col("genuine").cast(pl.Int8) - 1, similarity=-finite)
            # Built-in distances have single precision, and would only gain meaningless digits.
            short = lines.cast({"similarity": pl.Float32})
            (short if short.cast(lines.schema).equals(lines) else lines).write_csv(
                path, include_header=False, separator=" "
            )
            files += 1
    return files


def _file(folder: Path, *names: str) -> Path:
    path = folder.joinpath(*names)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
