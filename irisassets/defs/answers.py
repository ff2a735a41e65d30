"""The report and the views as assets. Those whose rows the UI shows share a run's last step, and so those rows."""

import warnings
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import dagster as dg

from irisassets.defs.location import Location
from irisassets.defs.resources import Session
from irisassets.engine.hashing import code_digest, digest
from irisassets.operations import running
from irisassets.render import view_assets
from irisassets.results import fingerprint, results
from irisassets.study.design import Design
from irisassets.tables import TABLES

REPORT = "report"


def answer_assets(location: Location) -> dg.AssetsDefinition:
    views = view_assets.assets()
    specs = {name: _view_spec(location, asset) for name, asset in views.items() if name in view_assets.SHOWN}
    specs[REPORT] = dg.AssetSpec(
        location.key(REPORT),
        description="Writes the data set's findings, tables and figures into one HTML file. "
        "To read it, choose the data set under Partitions and click the link `open`.",
        group_name="answers",
        code_version=code_digest(),
        deps=[location.key(table.name) for table in TABLES],
        kinds={"html"},
        skippable=True,
    )

    @dg.multi_asset(specs=list(specs.values()), partitions_def=location.partitions, can_subset=True)
    def answers(
        context: dg.AssetExecutionContext, session: dg.ResourceParam[Session]
    ) -> Iterator[dg.MaterializeResult[None]]:
        with session.step(context) as (run, reporter):
            # Every table, since the views leave out a data set of which only some tables are current.
            run.require(*TABLES)
            design = run.snapshot.design
            with results.read(run.store, run.name, run) as found:
                running.say_problems(found["problems"], reporter)
                for name, spec in specs.items():
                    if spec.key in context.selected_asset_keys:
                        metadata = _of_report(found) if name == REPORT else _of_view(found, name, design)
                        yield dg.MaterializeResult(asset_key=spec.key, metadata=metadata)

    return answers


def virtual_assets(location: Location) -> list[dg.AssetSpec]:
    """The other views. A run has nothing to do for them, so they only show in the lineage."""
    others = (asset for name, asset in view_assets.assets().items() if name not in view_assets.SHOWN)
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return [_view_spec(location, asset).replace_attributes(is_virtual=True) for asset in others]


def _view_spec(location: Location, asset: view_assets.ViewAsset) -> dg.AssetSpec:
    view = asset.view
    return dg.AssetSpec(
        location.key(view.name),
        description=asset.description,
        group_name=asset.group,
        code_version=digest(view.query),
        deps=[location.key(name) for name in sorted(asset.upstream)],
        kinds={"duckdb", "view"},
        metadata={"definition": dg.MetadataValue.md(f"```sql\n{view.query}\n```")},
        skippable=True,
    )


def _of_report(found: results.Results) -> dict[str, Any]:
    from irisassets.render import page, summary  # matplotlib takes a while to load

    # One that is current stays, with any eye images that the user asked for.
    if not fingerprint.is_written(found.store, found.name, found.fingerprint):
        page.write(found)
    shown = {"findings": summary.findings_as_markdown(found), "plots": summary.plots_as_markdown(found)}
    return {
        # Without a host, so that it leads to wherever the browser has found the UI.
        "open": dg.MetadataValue.url(f"/reports/{quote(found.name)}.html"),
        "path": dg.MetadataValue.path(found.store.report(found.name)),
        **{name: dg.MetadataValue.md(text) for name, text in shown.items() if text},
    }


def _of_view(found: results.Results, name: str, design: Design) -> dict[str, Any]:
    """No list of columns, since the UI would put that long list above the rows."""
    content = view_assets.content(name, found[name], design)
    metadata: dict[str, Any] = {
        label: dg.MetadataValue.md(content[label]) for label in ("caption", "empty") if label in content
    }
    if rows := content.get("rows"):
        schema = dg.TableSchema([dg.TableColumn(heading) for heading in rows[0]])
        metadata["rows"] = dg.MetadataValue.table([dg.TableRecord(row) for row in rows], schema)
    return metadata | {"sql": f"FROM {name} WHERE dataset = '{found.name}'"}
