"""The asset that writes a data set's report."""

import json
from contextlib import suppress

import dagster as dg

from irisassets.catalog.hashing import code_digest
from irisassets.catalog.parts import write_whole
from irisassets.catalog.run import Run
from irisassets.defs.resources import Session
from irisassets.report import edition
from irisassets.tables import TABLES


def report_asset(partitions: dg.PartitionsDefinition) -> dg.AssetsDefinition:
    @dg.asset(
        name="report",
        description="One HTML file with the data set's findings, tables and figures. It works offline.",
        group_name="answers",
        code_version=code_digest(),
        deps=[table.name for table in TABLES],
        partitions_def=partitions,
        kinds={"html"},
    )
    def report(engine: dg.ResourceParam[Session]) -> dg.MaterializeResult[None]:
        run = engine.run
        with engine.judging():
            run.require(*TABLES)
            texts = {key: dg.MetadataValue.md(text) for key, text in _renew(run).items() if text}
        return dg.MaterializeResult(
            metadata={"path": dg.MetadataValue.path(run.store.report(run.name)), **texts}
        )

    return report


def _renew(run: Run) -> dict[str, str]:
    """Write the report unless it is up to date. Its Markdown is kept in the cache, for runs with nothing to do."""
    store, name, current = run.store, run.name, edition.of(run)
    written, memo = edition.is_written(store, name, current), store.cache / name / "report.json"
    with suppress(FileNotFoundError, ValueError, KeyError):
        if written:
            return dict(json.loads(memo.read_bytes())[current])

    from irisassets.report import page, results, summary  # matplotlib takes a while to load

    with results.read(store, name, run) as found:
        if not written:
            page.write(found)
        texts = {"findings": summary.findings_as_markdown(found), "plots": summary.plots_as_markdown(found)}
    write_whole(memo, json.dumps({current: texts}).encode())
    return texts
