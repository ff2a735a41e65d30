"""`irisassets.Catalog`: all that can be done with a catalog. The command line only calls it.

Methods import what they need when they are called. Most of it loads every algorithm, and a query needs none.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import duckdb
import polars as pl

from irisassets.engine.store import Store, is_name, naming_damage
from irisassets.errors import InputError
from irisassets.operations import for_each
from irisassets.results import connection

if TYPE_CHECKING:
    from dagster import Definitions
    from matplotlib.figure import Figure

    from irisassets.operations.advising import Recommendation
    from irisassets.operations.importing import Tally
    from irisassets.operations.inspection import Overview
    from irisassets.operations.vendor import Pictures
    from irisassets.results.eye import Eye
    from irisassets.study.settings import Settings

Parameters = Sequence[object] | Mapping[str, object] | None


class Catalog:
    """A catalog folder: `$IRISASSETS_CATALOG` or `./catalog` unless one is given.

    Its methods take the options of the commands of the same names. They print what they are doing, unless `quiet`.
    """

    def __init__(
        self, folder: str | Path | None = None, *, quiet: bool = False, must_exist: bool = True
    ) -> None:
        self.store, self.quiet = Store(folder), quiet
        if must_exist:  # otherwise the first `add` that succeeds makes it
            self.store.require()

    @classmethod
    def create(cls, folder: str | Path | None = None, *, quiet: bool = False) -> Catalog:
        """Start a catalog in a new or empty folder, or open the one that is there."""
        Store(folder).create()
        return cls(folder, quiet=quiet)

    def __repr__(self) -> str:
        return f"Catalog({str(self.store.root)!r})"

    @property
    def settings(self) -> Settings:
        """What `irisassets.toml` says now."""
        from irisassets.study import settings

        return settings.load(self.store)

    def add(
        self,
        name: str,
        folder: str | Path,
        *,
        ground_truth: str | Path | None = None,
        manifest: str | Path | None = None,
        grid: str | Sequence[str] | None = None,
        subjects: int | None = None,
        masks: Mapping[str, str | Path] | None = None,
        pairs: str | Path | None = None,
        across: str | None = None,
        group_by: str | Sequence[str] = (),
        unlabelled: bool = False,
    ) -> Overview:
        """Add a folder of eye images as a data set. `masks` has a folder for each segmenter of your own."""
        from irisassets.operations import datasets, inspection
        from irisassets.tables import TABLES

        paths = {"images": folder, "ground_truth": ground_truth, "manifest": manifest, "pairs": pairs}
        grids = [grid] if isinstance(grid, str) else grid or ()
        snapshot = datasets.add(
            self.store,
            name,
            paths,
            grids,
            subjects,
            masks,
            across=across,
            group_by=group_by,
            unlabelled=unlabelled,
        )
        datasets.prepare(self.store, TABLES)
        connection.refresh(self.store)
        return inspection.overview(snapshot)

    def run(
        self,
        *names: str,
        workers: int | None = None,
        dask: str | None = None,
        dry_run: bool = False,
        verify: bool = False,
    ) -> pl.DataFrame:
        """Compute what is missing or out of date, in the data sets named or else in all.

        Gives each table's `rows`, and how many of them were `computed`. A dry run gives what is to compute instead.
        """
        from irisassets.engine.run import Run
        from irisassets.operations import datasets, running
        from irisassets.operations.forecast import Forecast
        from irisassets.operations.progress import Reporter
        from irisassets.study.snapshot import Snapshot
        from irisassets.tables import TABLES

        known = self.settings
        chosen, compute = known.chosen(names), known.run.unless(workers, dask)

        def foresee(name: str) -> pl.DataFrame:
            forecast = Forecast(Run(Snapshot(self.store, known, name), TABLES, verify), TABLES, compute)
            for sentence in forecast.sentences():
                self._say(f"{name}: {sentence}")
            return forecast.tables.select(pl.lit(name).alias("dataset"), pl.all())

        def update(name: str) -> pl.DataFrame:
            self._say(f"{name}: grid {', '.join(known.datasets[name].grid)}")
            outcomes = (
                None if verify else running.without_work(self.store, name, Reporter(watched=not self.quiet))
            )
            if outcomes:
                self._say("  Everything is up to date.")
            else:
                from irisassets.defs import launch

                outcomes = launch.run(self.store, name, compute, watched=not self.quiet)
            self._say(f"  Report: {self.store.report(name)}")
            return pl.DataFrame(
                {"dataset": name, "table": table} | vars(of) for table, of in outcomes.items()
            )

        with naming_damage(self.store):
            if not dry_run:
                datasets.prepare(self.store, TABLES)
            return pl.concat(for_each(chosen, foresee if dry_run else update))

    def status(self, *names: str, verify: bool = False) -> pl.DataFrame:
        """Each table's `state`, which is current, stale, missing or damaged, and its size. It changes no table."""
        from irisassets.operations import status

        with naming_damage(self.store):
            connection.refresh(self.store)
            return status.of_datasets(self.store, names, verify, self._say)

    def advise(
        self,
        name: str,
        *,
        fmr: float = 0.001,
        tolerance: float = 1.0,
        max_bytes: int | None = None,
        segmenter: str | None = None,
        extractor: str | None = None,
        kind: str | None = None,
        profile: str | Path | None = None,
    ) -> Recommendation:
        """Recommend a file size. `fmr` is a fraction, and `tolerance` is in percentage points."""
        from irisassets.operations import advising
        from irisassets.records import profiles
        from irisassets.results.advice import Question

        rules = None if profile is None else profiles.load(profile)
        question = Question(fmr, tolerance / 100, max_bytes, segmenter, extractor, kind, rules)
        with naming_damage(self.store):
            return advising.advise(self.store, name, question)

    def report(self, name: str, *, with_images: bool = False) -> Path:
        """Write a data set's results as one HTML file, and give its path."""
        from irisassets.render import page
        from irisassets.results import results

        with naming_damage(self.store), results.read(self.store, name) as found:
            path = page.write(found, with_images)
        if found.doubt:
            warnings.warn(found.doubt, stacklevel=2)
        return path

    def export(
        self,
        name: str | Sequence[str] = (),
        output: str | Path | None = None,
        *,
        systems: str | Sequence[str] = (),
        results: bool = False,
        variants: bool = False,
        decoded: Literal["png", "bmp"] | None = None,
    ) -> Path:
        """Write tables, figures, masks and scores, and give the folder. A list of names adds a table across them.

        Or else write a catalog of the `results` alone, or the `variants` for another matcher.
        """
        from irisassets.operations import export, vendor

        if sum(map(bool, (systems, results, variants or decoded))) > 1:
            raise InputError(
                "--system, --results and --variants are for different exports. Pass one of them."
            )
        if not (variants or decoded):
            chosen = [systems] if isinstance(systems, str) else systems
            return export.export(self.store, name, output, chosen, results, self._say)
        if not isinstance(name, str):
            raise InputError("The pictures for another matcher are of one data set. Name exactly one.")
        with self._pictures(name, verify=True) as pictures:
            return vendor.export(pictures, output, decoded, self._say)

    def figure(
        self, name: str, kind: Literal["det", "cmc", "scores"], systems: str | Sequence[str] = ()
    ) -> Figure:
        """DET curves, CMC curves or histograms of scores, for `systems` such as "caht/lg" or an imported matcher."""
        from irisassets.render import figures
        from irisassets.results import results

        with naming_damage(self.store), results.read(self.store, name) as found:
            if found.doubt:
                warnings.warn(found.doubt, stacklevel=2)
            return figures.figure(found, kind, [systems] if isinstance(systems, str) else systems)

    def import_scores(
        self,
        name: str,
        *files: str | Path,
        distance: bool = False,
        similarity: bool = False,
        matcher: str = "vendor",
        failure_score: float | Sequence[float] = (),
        real_score: float | Sequence[float] = (),
        replace: bool = False,
        missing: Literal["owed", "failed"] = "owed",
    ) -> Tally:
        """Add another matcher's scores to those that it has delivered before, and run the data set."""
        from irisassets.operations import importing

        if distance == similarity:
            raise InputError(
                "Say what the scores are: pass --distance if a low score means the same eye, "
                "or --similarity if a high one does."
            )
        if not files or missing not in ("owed", "failed"):
            raise InputError("Name at least one file of scores. A `missing` pair is either owed or failed.")
        failing, real = (
            each if isinstance(each, Sequence) else [each] for each in (failure_score, real_score)
        )
        paths = [Path(file).expanduser() for file in files]
        with self._pictures(name) as pictures:
            tally = importing.import_scores(
                pictures, matcher, paths, similarity, failing, real, replace, missing == "failed"
            )
        self._say(str(tally))
        self.run(name)
        return tally

    def match_with(
        self,
        name: str,
        matcher: str,
        encode: Callable[[Any], Any],
        distance: Callable[[Any, Any], Any],
        *,
        conditions: Sequence[str] | None = None,
        replace: bool = False,
    ) -> Tally:
        """Score the pairs that this matcher has not scored yet, and run the data set.

        `encode(image)` gets 8-bit grey pixels and gives any template, or None if it fails. `distance(a, b)` compares
        two, and is low for the same eye. After a change of the functions, pass `replace` to score all pairs anew.
        """
        from irisassets.operations import functions
        from irisassets.operations.progress import Reporter

        chosen = [conditions] if isinstance(conditions, str) else conditions
        with self._pictures(name) as pictures:
            tally = functions.match(
                pictures, matcher, encode, distance, chosen, replace, Reporter(watched=not self.quiet)
            )
        self._say(str(tally))
        self.run(name)
        return tally

    def segment_with(
        self,
        name: str,
        segmenter: str,
        segment: Callable[[Any], Any],
        *,
        colour: bool = False,
        replace: bool = False,
    ) -> int:
        """Segment the images that this segmenter has no mask for yet, run the data set, and give their number.

        `segment(image)` gets 8-bit pixels, grey or else in `colour` as red, green and blue, and gives true for the
        iris or probabilities, or None if it fails. After a change of the function, pass `replace` to redo all masks.
        """
        from irisassets.operations import datasets, functions
        from irisassets.operations.progress import Reporter

        self.settings.dataset(name)
        with datasets.locked(self.store, name, self._say) as snapshot:
            made = functions.segment(
                snapshot, segmenter, segment, colour, replace, Reporter(watched=not self.quiet)
            )
        self.run(name)
        return made

    def prune(self) -> int:
        """Empty the cache, and delete all that was computed from images that are gone. Gives the bytes freed."""
        from irisassets.operations import erasing
        from irisassets.tables import TABLES

        freed = erasing.prune(self.store, TABLES, self._say)
        connection.refresh(self.store)
        return freed

    def remove(
        self,
        name: str,
        *,
        matcher: str | None = None,
        confirm: Callable[[str], object] = lambda question: None,
    ) -> int:
        """Delete a data set's results and settings, or only what one matcher or function gave. Gives the bytes freed.

        Source folders are not touched. `confirm` is told what would be lost, and may raise to prevent that.
        """
        from irisassets.operations import erasing
        from irisassets.tables import TABLES

        self.store.require_sources()
        if matcher is not None:
            freed = erasing.remove_matcher(self.store, name, matcher, self._say, confirm)
            if name in self.settings.datasets:
                self.run(name)
            return freed
        freed = erasing.remove(self.store, name, TABLES, self._say, confirm)
        if self.store.dagster_home.exists():
            from irisassets.defs import home

            home.delete_runs(self.store, name)
        return freed

    def definitions(self, prefix: str | None = None) -> Definitions:
        """The assets, checks, job, sensor and schedule, for a Dagster deployment of your own."""
        from irisassets.defs.build import build_defs

        return build_defs(self.store, prefix)

    def sql(self, query: str, parameters: Parameters = None) -> pl.DataFrame:
        """Run a DuckDB query. Pass values as `parameters`, for `?` or `$name` in it."""
        if not self.store.tables.exists():
            raise InputError(
                f"The catalog in {self.store.root} has no tables yet. Compute them with `irisassets run`."
            )
        try:
            return self._sql(query, parameters)
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            if "read-only mode" in str(error):
                raise InputError(
                    "The catalog cannot be changed with SQL. Keep a result with COPY (query) TO 'file.parquet', or "
                    "use CREATE TEMP TABLE for the statements that follow in the same query."
                ) from None
            raise
        except duckdb.Error:  # a run has just swapped a table's files, or one of them is damaged
            with naming_damage(self.store):
                return self._sql(query, parameters)

    def scan(self, table: str) -> pl.LazyFrame:
        """A stored table with all its columns, the bulky ones too."""
        from irisassets.tables import TABLES, migration, stored

        if table not in (known := {each.name: each for each in (*TABLES, *migration.retired(self.store))}):
            raise InputError(
                f"There is no table {table!r}. Choose from: {', '.join(known)}. Views need `sql`."
            )
        names = sorted(filter(is_name, self.store.datasets())) or [""]
        rows = [stored.read(self.store, known[table], name) for name in names]
        return pl.concat(
            each.with_columns(dataset=pl.lit(name)).select("dataset", *known[table].columns)
            for name, each in zip(names, rows, strict=True)
        )

    def eye(self, dataset: str, image_id: str, condition: str = "none", segmenter: str = "learned") -> Eye:
        """One image with its segmentation, ground truth, texture and codes. It shows itself in a notebook.

        A built-in segmenter or a plug-in that the grid lacks under this condition is run now.
        """
        from irisassets.results.eye_loader import EyeLoader

        with naming_damage(self.store):
            return EyeLoader(self.store, dataset).eye(image_id, condition, segmenter)

    @contextmanager
    def _pictures(self, name: str, verify: bool = False) -> Iterator[Pictures]:
        """The data set's pictures, which are made first if need be. None of our own matching is done for that."""
        from irisassets.engine.run import Run
        from irisassets.operations import datasets, vendor
        from irisassets.tables import TABLES

        datasets.prepare(self.store, TABLES).dataset(name).require_labels(name, "another matcher")
        with naming_damage(self.store):
            with datasets.locked(self.store, name, self._say) as snapshot:
                run = Run(snapshot, TABLES, verify)
                if all(run.state(table) == "current" for table in vendor.NEEDED):
                    yield vendor.Pictures(run)
                    return
            from irisassets.defs import launch

            self._say(
                f"{name}: making the pictures first. `irisassets run {name}` computes the other tables."
            )
            launch.run(self.store, name, self.settings.run, watched=not self.quiet, only=vendor.NEEDED)
            with datasets.locked(self.store, name, self._say) as snapshot:
                yield vendor.Pictures(Run(snapshot, TABLES))

    def _sql(self, query: str, parameters: Parameters) -> pl.DataFrame:
        with connection.connect(self.store, read_only=True) as opened:
            for sentence in connection.out_of_step(opened):
                warnings.warn(sentence, stacklevel=3)
            return connection.rows(opened, query, parameters)

    def _say(self, text: str) -> None:
        if not self.quiet:
            print(text, flush=True)
