from xml.etree import ElementTree

import polars as pl
import pytest

from irisassets import Catalog
from irisassets.report import charts, drawing
from irisassets.report.exhibits import Axis, Chart, points


def test_a_missed_target_stands_at_the_size_achieved_and_is_marked(found, plant):
    missed = "condition = 'jpg/grey/40'"
    plant(
        "variants",
        f"SELECT * REPLACE (if({missed}, 3072, bytes) AS bytes, NOT {missed} AS reached) FROM before",
    )
    chart = next(charts.error_rates(found, every_system=False))
    curve = chart.rows.filter(series="JPEG", panel="Both compressed (CCC)")
    assert curve["x"].to_list() == pytest.approx([10, 20, 320 * 240 / 3072], rel=0.03)
    assert curve["missed"].to_list() == [False, False, True]
    assert drawing.MISSED in drawing.legend(chart)


def test_a_curve_shows_the_means_of_the_stored_rows(found, finished):
    rows = Catalog(finished.root).scan("metrics").filter(metric="psnr", precompression=75)
    means = rows.group_by("ratio").agg(pl.mean("value")).sort("ratio").collect()["value"]
    _, chart = charts.metrics(found)
    curve = chart.rows.filter(panel="JPEG: psnr (higher is better)", series="after JPEG quality 75")
    assert curve["y"].to_list() == pytest.approx(means.to_list())


def test_an_imported_matcher_is_charted_under_its_own_name(found, plant):
    theirs = "SELECT * REPLACE ('acme' AS segmenter, 'acme' AS extractor, 0.0 AS eer, 99.0 AS d_prime)"
    plant("eers", f"FROM before UNION ALL {theirs} FROM before WHERE segmenter = 'caht' AND extractor = 'lg'")
    assert next(charts.error_rates(found, every_system=False)).title == "Equal error rate, acme"


@pytest.mark.parametrize("scale", ["linear", "log", "symlog", "probit"])
def test_one_point_with_an_awkward_name_is_drawn_as_text(scale):
    name = r"_$\no{such$ <b>"
    rows = points(pl.DataFrame({"at": [5.0]}), panel=pl.lit(name), series=pl.lit(name), x="at", y="at")
    chart = Chart("one", name, "", Axis(name, scale), Axis("y", scale), rows)
    texts = [element.text for element in ElementTree.fromstring(drawing.panels(chart)[name]).iter()]
    assert name in texts
    assert drawing.sheet(chart, "pdf").startswith(b"%PDF")
