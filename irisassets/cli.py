"""The command line: its words and its help. Commands import what they need, so that `--help` is quick."""

import errno
import os
import sys
import warnings
from pathlib import Path
from typing import Annotated, Literal

import typer

from irisassets.errors import InputError, WorkerKilled

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Name of the data set.")]
Names = Annotated[list[str] | None, typer.Argument(metavar="[NAME...]", help="Default: all data sets.")]
Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder of eye images.")]
Format = Annotated[
    Literal["table", "csv", "json", "latex"], typer.Option("--format", help="How to print the rows.")
]
Verify = Annotated[bool, typer.Option("--verify", help="Also check every byte of the stored tables.")]
Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Worker processes. Default: one for each core.")
]


@app.callback()
def options(
    catalog: Annotated[
        Path, typer.Option(metavar="DIR", envvar="IRISASSETS_CATALOG", help="The catalog folder.")
    ] = Path("catalog"),
) -> None:
    """A data catalog for iris biometrics: compression, segmentation and recognition studies as tables."""
    os.environ["IRISASSETS_CATALOG"] = str(catalog)


@app.command()
def demo(workers: Workers = None) -> None:
    """Try everything on synthetic eyes, and write the report."""
    from irisassets.commands import demo

    demo.demo(workers)


@app.command()
def add(
    name: Name,
    folder: Folder,
    ground_truth: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="True masks or point files.")
    ] = None,
    manifest: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Columns path, subject and eye.")
    ] = None,
    grid: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="What to run: none, masks, quick, storage, paper, or a grid of yours. Repeat it for several. "
            "Default: quick and storage.",
        ),
    ] = None,
    subjects: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Take N, spread over the set.")
    ] = None,
    masks: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FOLDER", help="Your own segmenter's masks. Repeat it for several."),
    ] = None,
) -> None:
    """Add a folder of eye images as a data set."""
    from irisassets.commands import datasets

    datasets.add(name, folder, ground_truth, manifest, grid, subjects, masks or [])


@app.command()
def run(
    names: Names = None,
    workers: Workers = None,
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to compute on.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the rows to compute.")] = False,
    verify: Verify = False,
) -> None:
    """Compute what is missing or out of date."""
    from irisassets.commands import running

    running.run(names or [], workers, dask, dry_run, verify)


@app.command()
def sql(query: Annotated[str, typer.Argument(metavar="QUERY")], style: Format = "table") -> None:
    """Query the tables and views, such as: "from recompression.table_6"."""
    from irisassets.commands import querying

    querying.sql(query, style)


@app.command()
def status(verify: Verify = False) -> None:
    """Show which tables are current, stale, missing or damaged."""
    from irisassets.commands import datasets

    datasets.status(verify)


@app.command()
def ui(port: Annotated[int, typer.Option(min=1, max=65535)] = 3000) -> None:
    """Start the Dagster UI on 127.0.0.1, and rerun data sets when they change."""
    from irisassets.commands import ui

    ui.ui(port)


@app.command()
def prune() -> None:
    """Delete retired and unfinished rows, and all that was computed from removed images."""
    from irisassets.commands import datasets

    datasets.prune()


@app.command()
def remove(
    name: Name,
    matcher: Annotated[
        str | None, typer.Option(metavar="NAME", help="Delete only the scores imported for this matcher.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Drop a data set from the catalog. Its source folder is not touched."""
    from irisassets.commands import datasets

    if matcher is None:
        datasets.remove(name, yes)
    else:
        datasets.remove_matcher(name, matcher, yes)


@app.command()
def report(
    names: Names = None,
    with_images: Annotated[
        bool, typer.Option("--with-images", help="Show eyes too: biometric data.")
    ] = False,
) -> None:
    """Write a data set's findings, tables and figures as one HTML file."""
    from irisassets.commands import reporting

    reporting.report(names or [], with_images)


@app.command()
def advise(
    name: Name,
    fmr: Annotated[
        float, typer.Option("--fmr", "--far", metavar="RATE", help="False match rate to hold, as a fraction.")
    ] = 0.001,
    tolerance: Annotated[
        float,
        typer.Option(metavar="POINTS", help="Accepted rise in false non-matches, in percentage points."),
    ] = 1.0,
    max_bytes: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Ask instead how best to fit N bytes, and at what cost."),
    ] = None,
    segmenter: Annotated[
        str | None, typer.Option(metavar="S", help="Or an imported matcher. Default: the most accurate.")
    ] = None,
    extractor: Annotated[str | None, typer.Option(metavar="X", help="Default: the most accurate.")] = None,
    style: Annotated[
        Literal["table", "json"], typer.Option("--format", help="How to print the answer.")
    ] = "table",
) -> None:
    """Recommend an image kind, a codec and a file size."""
    from irisassets.commands import advising

    advising.advise(name, fmr, tolerance, max_bytes, segmenter, extractor, style)


@app.command()
def audit(folder: Folder, style: Format = "table") -> None:
    """Tell for each image whether it has been a JPEG. Needs no catalog and no labels."""
    from irisassets.commands import auditing

    auditing.audit(folder, style)


@app.command()
def export(
    name: Name,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: ./NAME-export or ./NAME-variants.")
    ] = None,
    variants: Annotated[
        bool,
        typer.Option("--variants", help="Write the compressed files and pairs for another matcher instead."),
    ] = False,
) -> None:
    """Write tables, figures, masks and score files."""
    from irisassets.commands import exporting

    exporting.export(name, output, variants)


@app.command()
def import_scores(
    name: Name,
    scores: Annotated[
        Path, typer.Argument(metavar="CSV", help="The exported pairs.csv with its scores filled in.")
    ],
    distance: Annotated[bool, typer.Option("--distance", help="A low score means the same eye.")] = False,
    similarity: Annotated[
        bool, typer.Option("--similarity", help="A high score means the same eye.")
    ] = False,
    matcher: Annotated[
        str, typer.Option(metavar="NAME", help="What the tables call the matcher.")
    ] = "vendor",
    failure_score: Annotated[
        list[float] | None, typer.Option(metavar="X", help="A number that the matcher writes when it fails.")
    ] = None,
    real_score: Annotated[
        list[float] | None,
        typer.Option(metavar="X", help="A number that looks like such a code, but is a score."),
    ] = None,
) -> None:
    """Take in another matcher's scores, and evaluate them like those of a built-in one."""
    from irisassets.commands import importing

    importing.import_scores(
        name, scores, matcher, distance, similarity, failure_score or [], real_score or []
    )


def main() -> None:
    warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"
    try:
        app(prog_name="irisassets")
    except (InputError, WorkerKilled) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit(
            "Error: there is not enough memory. Run again with fewer --workers; the work so far is kept."
        )
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        sys.exit(f"Error: {error}" + ". Free some space and run again; the work so far is kept." * full)
