"""The command line: its options, and printing what `Catalog` gives. Imports come late, so that `--help` is quick."""

import atexit
import errno
import gc
import io
import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import irisassets
from irisassets.errors import InputError, WorkerKilled
from irisassets.operations import for_each

if TYPE_CHECKING:
    import polars

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Name of the data set.")]
Names = Annotated[
    list[str] | None, typer.Argument(metavar="[NAME...]", help="Names of the data sets. Default: all.")
]
Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder of eye images.")]
Format = Annotated[
    Literal["table", "csv", "json", "latex"], typer.Option("--format", help="How to print the rows.")
]
Verify = Annotated[bool, typer.Option("--verify", help="Also check every byte of the stored tables.")]
Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Worker processes. Default: one for each core.")
]
ProfileName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The rules for a record: mosip-authentication, mosip-registration or a TOML file.",
    ),
]
IgnoreEarlierLoss = Annotated[
    bool,
    typer.Option(
        "--ignore-earlier-loss",
        help="Call a lossless record lossless even if its picture was once a JPEG, as MOSIP does.",
    ),
]


@app.callback()
def options(
    catalog: Annotated[
        Path,
        typer.Option(metavar="DIR", envvar="IRISASSETS_CATALOG", help="The folder for settings and results."),
    ] = Path("catalog"),
) -> None:
    """Find out how small iris images can be, and which method of finding the iris is best.

    Start with `demo`. For your own images, use `add`, then `run`, and then `advise` or open the report.
    """
    os.environ["IRISASSETS_CATALOG"] = str(catalog)


@app.command()
def demo(workers: Workers = None) -> None:
    """Try everything on synthetic eyes, and write the report."""
    from irisassets import demo

    demo.show(workers)


@app.command()
def add(
    name: Name,
    folder: Folder,
    ground_truth: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="The correct masks or boundary points of the images."),
    ] = None,
    manifest: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="A list that labels the images: columns path, subject and eye."),
    ] = None,
    grid: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="What to run: storage (to choose a file size), masks (to compare segmenters), quick (a short form of "
            "the recompression and fusion studies), paper (both in full), none (quick without compression), or a "
            "grid from irisassets.toml. Repeat it for several. Default: quick and storage.",
        ),
    ] = None,
    subjects: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Use only N people, spread evenly over the set.")
    ] = None,
    masks: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=FOLDER",
            help="A name for your own segmenter, and the folder of its masks. Repeat it for several.",
        ),
    ] = None,
    pairs: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Compare just these pairs of images: columns enrolled and probe."),
    ] = None,
    across: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Compare only images that differ in this column of the manifest."
        ),
    ] = None,
    group_by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Also give the results for each value of this column of the manifest, or of the records' eye, "
            "date, month or device. Repeat it for several.",
        ),
    ] = None,
    unlabelled: Annotated[
        bool,
        typer.Option(
            "--unlabelled",
            help="Take any folder, without knowing whose eyes it holds. All is computed but recognition. "
            "Its default grid is quick.",
        ),
    ] = False,
) -> None:
    """Add a folder of eye images as a data set."""
    folders: dict[str, str] = {}
    for text in masks or ():
        segmenter, _, path = text.partition("=")
        if not path:
            raise InputError(
                f"--masks needs a name for the segmenter and its folder, such as unet=/data/unet, and not {text!r}."
            )
        if segmenter in folders:
            raise InputError(
                f"The name {segmenter!r} in --masks is taken by another segmenter. Choose another."
            )
        folders[segmenter] = path
    catalog = irisassets.Catalog(must_exist=False)
    print(
        catalog.add(
            name,
            folder,
            ground_truth=ground_truth,
            manifest=manifest,
            grid=grid,
            subjects=subjects,
            masks=folders,
            pairs=pairs,
            across=across,
            group_by=group_by or (),
            unlabelled=unlabelled,
        )
    )
    print(f"Next: irisassets run {name}")


@app.command()
def run(
    names: Names = None,
    workers: Workers = None,
    dask: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Compute on the Dask cluster whose scheduler has this address."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what is to compute, and the time and disk it takes.")
    ] = False,
    verify: Verify = False,
) -> None:
    """Compute what is missing or out of date."""
    tables = irisassets.Catalog().run(
        *names or (), workers=workers, dask=dask, dry_run=dry_run, verify=verify
    )
    for (name,), rows in tables.group_by("dataset", maintain_order=True) if dry_run else ():
        print(f"\n{name}")
        _print(
            rows.drop("dataset").with_columns(
                rows[column].round(1) for column in ("cpu_seconds", "megabytes")
            )
        )


@app.command()
def sql(
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help='In DuckDB\'s SQL. "show all tables" lists what there is.')
    ],
    style: Format = "table",
) -> None:
    """Query the tables and views, such as: "from leaderboard"."""
    import duckdb
    from polars.exceptions import PolarsError

    if not query.strip(" \n;"):
        raise InputError('The query is empty. Try "show all tables" or "from eers".')
    try:
        rows = irisassets.Catalog().sql(query)
    except duckdb.Error as error:
        raise InputError(str(error)) from None
    except PolarsError:
        raise InputError(
            "A column has a type that cannot be printed, such as INTERVAL. Cast it to TEXT."
        ) from None
    if rows.width:
        _print(rows, style)


@app.command()
def status(verify: Verify = False) -> None:
    """Show which tables are up to date. The others are stale (their inputs changed), missing or damaged."""
    from irisassets.operations.status import disk_use

    catalog = irisassets.Catalog()
    datasets = catalog.settings.datasets

    def show(name: str) -> None:
        if catalog.store.results_file.exists():
            catalog.status(name)  # which says that there is nothing to show
            return
        busy = ", a run is under way" if catalog.store.is_locked(name) else ""
        print(f"{name}: grid {', '.join(datasets[name].grid)}{busy}")
        rows = catalog.status(name, verify=verify)
        _print(rows.drop("dataset", "damage"))
        print()
        if faults := " ".join(rows["damage"].drop_nulls()):
            raise InputError(
                f"{faults} Mend this with `irisassets run {name}{' --verify' if verify else ''}`."
            )

    if not datasets:
        print("The catalog has no data sets. Add one with `irisassets add`.")
    try:
        for_each(datasets, show)
    finally:
        print(f"Cache: {disk_use(catalog.store.cache) / 1e6:,.1f} MB, which `irisassets prune` frees.")


@app.command()
def ui(port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 3000) -> None:
    """Show the results in a browser. This starts the Dagster UI on 127.0.0.1, which also reruns what changes."""
    from irisassets import demo
    from irisassets.defs import ui

    # The port is taken first and kept, so that no other UI can get it while this one starts.
    with ui.listen(port) as listener:
        catalog = irisassets.Catalog.create()
        if not catalog.settings.datasets:
            demo.add(catalog)
        ui.serve(catalog.store, listener)


@app.command()
def prune() -> None:
    """Free disk space. This empties the cache, and deletes all that was computed from images that are gone."""
    print(f"Freed {irisassets.Catalog().prune() / 1e6:,.1f} MB.")


@app.command()
def remove(
    name: Name,
    matcher: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Delete only the scores or masks that came under this name."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")] = False,
) -> None:
    """Delete a data set's results and settings. Its source folders are not touched."""
    irisassets.Catalog().remove(
        name, matcher=matcher, confirm=lambda question: yes or typer.confirm(question, abort=True)
    )
    print(f"Removed {name}." if matcher is None else f"Removed what was imported for {matcher}.")


@app.command()
def report(
    names: Names = None,
    with_images: Annotated[
        bool, typer.Option("--with-images", help="Include eye images. The report then holds biometric data.")
    ] = False,
) -> None:
    """Write a data set's results as one HTML file."""
    catalog = irisassets.Catalog()
    for_each(
        catalog.settings.chosen(names or []),
        lambda name: print(catalog.report(name, with_images=with_images)),
    )


@app.command()
def advise(
    name: Name,
    fmr: Annotated[
        float,
        typer.Option(
            "--fmr",
            "--far",
            metavar="RATE",
            help="The false match rate (FMR) to keep to, as a fraction: 0.001 is 0.1 %.",
        ),
    ] = 0.001,
    tolerance: Annotated[
        float,
        typer.Option(
            metavar="POINTS", help="How far the false non-match rate (FNMR) may rise, in percentage points."
        ),
    ] = 1.0,
    max_bytes: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Ask instead how best to fit N bytes, and at what cost."),
    ] = None,
    segmenter: Annotated[
        str | None,
        typer.Option(
            metavar="S",
            help="Ask for one system and not the panel: by the method that finds the iris, or an imported matcher.",
        ),
    ] = None,
    extractor: Annotated[
        str | None,
        typer.Option(
            metavar="X", help="Ask for one system, by the method that makes and compares iris codes."
        ),
    ] = None,
    kind: Annotated[
        Literal["whole", "cropped", "masked"] | None,
        typer.Option(help="Choose only among images of this kind."),
    ] = None,
    profile: ProfileName = None,
    style: Annotated[
        Literal["table", "json"], typer.Option("--format", help="How to print the answer.")
    ] = "table",
) -> None:
    """Recommend a file size. It also says which codec to use, and whether to crop and mask the images."""
    found = irisassets.Catalog().advise(
        name,
        fmr=fmr,
        tolerance=tolerance,
        max_bytes=max_bytes,
        segmenter=segmenter,
        extractor=extractor,
        kind=kind,
        profile=profile,
    )
    print(found.to_json() if style == "json" else found)


@app.command()
def pack(
    folder: Folder,
    output: Annotated[
        Path,
        typer.Option(metavar="DIR", help="A new or empty folder, or that of an earlier pack to go on with."),
    ],
    size: Annotated[
        int | None,
        typer.Option("--bytes", metavar="N", min=1, help="The most that a record may take, header included."),
    ] = None,
    profile: ProfileName = None,
    kind: Annotated[
        Literal["whole", "cropped", "masked"] | None,
        typer.Option(
            help="How much of the frame to keep. Default: the profile's, or masked; whole if lossless."
        ),
    ] = None,
    codec: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="iso-tuned (spends the bytes on the iris), iso (on the whole picture) or iso-lossless. "
            "Default: iso-tuned, unless the profile demands a lossless image.",
        ),
    ] = None,
    manifest: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV", help="The images to pack: the column path, and any of eye, date and device."
        ),
    ] = None,
    grey: Annotated[
        Literal["red", "luma"] | None,
        typer.Option(help="What becomes of colour. Default: red if the images show colours, as with add."),
    ] = None,
    ignore_earlier_loss: IgnoreEarlierLoss = False,
    workers: Workers = None,
) -> None:
    """Make iris records (ISO/IEC 19794-6) of a size or a profile. Needs no catalog and no labels."""
    from irisassets.operations.packing import pack_folder
    from irisassets.packing import Recipe

    recipe = Recipe.of(size, profile, kind, codec, ignore_earlier_loss)
    print(pack_folder(folder, output, recipe, manifest, grey, workers))


@app.command()
def audit(
    folder: Folder,
    profile: ProfileName = None,
    ignore_earlier_loss: IgnoreEarlierLoss = False,
    style: Format = "table",
    workers: Workers = None,
) -> None:
    """Check a batch: each image's size, compression history and quality. Needs no catalog and no labels.

    The exit status is 1 if any file cannot be read, or breaks the profile.
    """
    from irisassets.operations import auditing

    summary = auditing.audit(folder, sys.stdout, style, profile, ignore_earlier_loss, workers)
    print(*summary.lines(), sep="\n", file=sys.stderr)
    if not summary.all_pass:
        raise typer.Exit(1)


@app.command()
def export(
    names: Names = None,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A new or empty folder. Default: ./NAME-export, -results or -variants."
        ),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A system for the DET, CMC and score figures and the table across data sets: SEGMENTER/EXTRACTOR, or "
            "an imported matcher. Repeat it for several.",
        ),
    ] = None,
    results: Annotated[
        bool,
        typer.Option(
            "--results", help="Write a catalog for a co-author instead: no pictures, codes or real labels."
        ),
    ] = False,
    variants: Annotated[
        bool,
        typer.Option(
            "--variants",
            help="Write the compressed images instead, and a list of pairs for another matcher to score.",
        ),
    ] = False,
    decoded: Annotated[
        Literal["png", "bmp"] | None,
        typer.Option(help="As --variants, but with every picture decoded and saved in this format."),
    ] = None,
) -> None:
    """Write tables, figures, masks and score files. Several data sets also get one table across them."""
    chosen = names[0] if names and len(names) == 1 else names or ()
    irisassets.Catalog().export(
        chosen, output, systems=system or (), results=results, variants=variants, decoded=decoded
    )


@app.command()
def import_scores(
    name: Name,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="Rows of two pictures and a score, such as a filled-in pairs.csv."
        ),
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
        typer.Option(
            metavar="X", help="A number that was mistaken for a sign of failure, but is a real score."
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite scores that this matcher has given before.")
    ] = False,
    missing: Annotated[
        Literal["owed", "failed"],
        typer.Option(help="What a pair without a score is. While one is owed, there are no rates."),
    ] = "owed",
) -> None:
    """Evaluate another matcher from its scores: of the files that `export --variants` wrote, or of your own images."""
    irisassets.Catalog().import_scores(
        name,
        *files,
        replace=replace,
        missing=missing,
        distance=distance,
        similarity=similarity,
        matcher=matcher,
        failure_score=failure_score or (),
        real_score=real_score or (),
    )


def _print(rows: "polars.DataFrame", style: str = "table") -> None:
    from irisassets.render.formats import FORMATS

    sys.stdout.write(FORMATS[style](rows))


def main() -> None:
    # Imports and plans make many objects that all live on, so looking for garbage often is wasted time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # the same goes for the last look, when Python shuts down
    # The parallel work is in processes. Threads of NumPy's library would only spin, from the moment that it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"
    # Windows would write a redirected table in a code page that lacks most letters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="irisassets")
    except (InputError, WorkerKilled) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit(
            "Error: there is not enough memory. Run again with fewer --workers; the work so far is kept."
        )
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            sys.exit(f"Error: {error}. Free some space and run again; the work so far is kept.")
        sys.exit(f"Error: {error}")
