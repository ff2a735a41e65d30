"""The report and the views as Dagster's assets."""

import subprocess
import sys

from irisassets import Catalog
from irisassets.defs import home
from irisassets.defs.build import build_defs
from irisassets.defs.location import Location
from irisassets.render import page
from irisassets.render.view_assets import SHOWN
from irisassets.results import results
from tests import support
from tests.support import NAME


def materialise(store, *names):
    """The metadata of these assets."""
    job, keys = build_defs(store).resolve_job_def("study"), [Location(store).key(name) for name in names]
    with home.opened(store) as instance:
        run = job.execute_in_process(None, instance, NAME, asset_selection=keys)
    return {
        ".".join(event.asset_key.path): {key: value.value for key, value in event.metadata.items()}
        for event in run.asset_materializations_for_node("answers")
    }


def test_the_report_is_written_again_only_when_its_tables_change(store, source):
    support.edit_grid(store, codecs=[], metrics=[])
    support.update(store)
    first = materialise(store, "report")["report"]
    assert first["path"] == str(store.report(NAME)) and "caht with lg" in first["findings"]
    assert "data:image/png" in first["plots"] and "webp" not in first["plots"]

    with results.read(store, NAME) as found:
        asked_for = page.write(found, with_images=True).read_bytes()
    support.update(store)
    assert materialise(store, "report")["report"] == first and store.report(NAME).read_bytes() == asked_for

    support.put_eye(source, 1, 3)
    support.update(store)
    assert "7 images" in materialise(store, "report")["report"]["findings"]
    assert "7 images" in store.report(NAME).read_text(encoding="utf-8")


def test_every_result_shows_its_rows_or_why_it_has_none(ran, store):
    shown = materialise(store, *SHOWN)
    assert all(
        shown[name]["caption"] and ("rows" in shown[name]) != ("empty" in shown[name]) for name in SHOWN
    )
    assert (
        "jxr" in shown["recompression.table_3"]["empty"]
        and "fusion = true" in shown["fusion.table_6"]["empty"]
    )
    assert "two quality metrics" in shown["recompression.metrics_srcc"]["empty"]

    # The UI would hide a longer one behind a link.
    assert max(len(shown[name]["caption"]) for name in SHOWN) < 950

    catalog = Catalog(store.root)
    e1 = catalog.sql(
        """SELECT avg(e1) FROM segmentation_errors JOIN images USING (dataset, image_id)
           WHERE condition = 'none' AND truth = 'ring' AND split = 'test' AND segmenter = 'caht'"""
    ).item()
    (row,) = shown["fusion.table_5"]["rows"].records
    assert e1 > 0.001 and row.data["E1, caht (%)"] == f"{100 * e1:.2f}"
    assert len(catalog.sql(shown["fusion.table_5"]["sql"]))


def test_the_other_views_show_in_the_lineage_but_take_no_run(store):
    graph, key = build_defs(store).resolve_asset_graph(), Location(store).key
    assert key("eers") in graph.get(key("roc")).parent_keys and not graph.get(key("roc")).is_executable


def test_defining_the_assets_does_not_load_matplotlib():
    code = "import sys, irisassets.defs.answers; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
