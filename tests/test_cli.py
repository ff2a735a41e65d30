import io
import json
import os
import subprocess
import sys

import cv2
import dagster as dg
import pytest

from irisassets import Catalog
from irisassets.engine.store import Store
from irisassets.study import settings
from irisassets.tables import TABLES
from tests.support import capture, command, contents, edit_grid, put_eye, update


def test_help_loads_no_heavy_library():
    code = "import sys, irisassets.cli; print({'numpy', 'polars', 'dagster', 'duckdb'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_add_says_what_it_found(irisassets, source, tmp_path):
    (source / "images/002/L/03.png").touch()
    said = irisassets("add", "mine", source / "images", "--ground-truth", source / "truth").out
    for fact in ("6 images, 3 subjects, 3 eyes", "6 masks paired", "1 skipped", "002/L/03.png"):
        assert fact in said
    assert (tmp_path / "catalog").stat().st_mode & 0o777 == 0o700

    assert "4 images, 2 subjects" in irisassets("add", "few", source / "images", "--subjects", 2).out
    assert settings.load(Store()).dataset("few").subjects == ["001", "003"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "x", "nowhere"], "There is no folder"),
        (["add", "x", "empty"], "No images in"),
        (["add", "eyes", "source/images"], "already has a data set 'eyes'"),
        (["add", "a/b", "source/images"], "cannot be a name"),
        (["add", "x", "source/images", "--grid", "huge"], "no grid 'huge'"),
        (["run", "other"], "no data set 'other'. It has: eyes"),
        (["run", "--workers", "2", "--dask", "127.0.0.1:1"], "either --workers or --dask"),
        (["sql", "from nothing"], "no tables yet"),
        (["advise", "eyes"], "irisassets run eyes"),
        (["advise", "eyes", "--far", "5"], "is a fraction"),
        (["import-scores", "eyes", "s.csv"], "--distance"),
        (["audit", "empty"], "No images in"),
        (["--catalog", "empty", "status"], "There is no catalog in"),
        (["--catalog", "source", "add", "x", "source/images"], "holds other files"),
    ],
)
def test_a_mistake_gets_one_clear_message(irisassets, store, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    before = store.settings_file.read_text()
    result = irisassets(*arguments)
    assert result.failed and message in result.err
    assert store.settings_file.read_text() == before


def test_a_run_shows_in_dagster_with_metadata_and_checks(irisassets, store, source):
    for harmless_and_empty in ("images/notes.txt", "images/001/L/09.png"):
        (source / harmless_and_empty).touch()
    result = irisassets("run", "--workers", 1)
    assert not result.failed and "Problems: 1 skipped" in result.err

    graph = Catalog(store.root).definitions().resolve_asset_graph()
    with dg.DagsterInstance.from_config(str(store.root / "dagster_home")) as instance:
        (run,) = instance.get_runs()
        for name, rows in contents(store).items():
            metadata = instance.get_latest_materialization_event(
                dg.AssetKey(name)
            ).asset_materialization.metadata
            assert metadata["dagster/row_count"].value == len(rows)
            schema = graph.get(dg.AssetKey(name)).metadata["dagster/column_schema"]
            assert [column.name for column in schema.columns] == rows.drop("dataset").columns
            assert "L/01.png" not in metadata["summary"].value
        checks = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    assert run.is_success and store.report("eyes").exists()
    assert [event.dagster_event.event_specific_data.passed for event in checks] == [True] * (len(TABLES) + 1)


def test_status_and_dry_run_name_what_is_stale(irisassets, store):
    def states(*arguments):
        return {
            line.split()[0]: line.split()[1:3] for line in irisassets(*arguments).out.splitlines() if line
        }

    assert states("status")["metrics"] == ["missing", "0"]
    update(store)
    edit_grid(store, metrics=["psnr", "nrpqa", "msssim"])
    assert (states("status")["metrics"], states("status")["masks"]) == (["stale", "30"], ["current", "30"])
    assert states("run", "--dry-run")["metrics"] == ["stale", "60"]


def test_remove_asks_and_leaves_the_source_folder_alone(irisassets, store, source, monkeypatch):
    update(store)
    files = sorted(source.rglob("*"))
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    assert irisassets("remove", "eyes").failed and len(contents(store)["images"]) == 6
    assert not irisassets("remove", "eyes").failed
    assert not [*store.root.rglob("eyes*"), *store.root.rglob("dataset=eyes")]
    assert not settings.load(store).datasets and sorted(source.rglob("*")) == files


def test_redirected_output_is_utf_8_whatever_the_code_page(ran, store):
    query = command(store, "sql", "select 'Łódź 虹彩' as place")
    said = subprocess.check_output(query, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Łódź 虹彩" in said.decode()


def test_sql_prints_in_the_format_asked_for(irisassets, copy):
    result = irisassets("sql", "select count(*) as n from images", "--format", "json")
    assert json.loads(result.out) == [{"n": 90}]
    assert "nothing does not exist" in irisassets("sql", "from nothing").err


def test_advise_computes_any_rate_as_it_does_the_stored_ones(irisassets, copy):
    stored, computed = (
        json.loads(irisassets("advise", "eyes", *rate, "--max-bytes", 9000, "--format", "json").out)
        for rate in (["--fmr", 0.01], ["--far", 0.01000001])
    )
    assert len(stored["recommendations"]) == 2
    assert stored["recommendations"] == [row | {"fmr": 0.01} for row in computed["recommendations"]]
    # There are 3,915 impostor pairs, and an FMR rests on three.
    assert "0.08 % is the nearest" in " ".join(irisassets("advise", "eyes", "--fmr", 1e-6).out.split())
    assert "Choose from: caht, wahet" in irisassets("advise", "eyes", "--segmenter", "ifpp").err


def test_audit_sees_a_jpeg_behind_a_png(irisassets, tmp_path):
    folder = put_eye(tmp_path, 1, 1).parent
    jpeg = cv2.imencode(".jpg", capture(1, "L", 1).image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    cv2.imwrite(str(folder / "02.png"), cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    (folder / "03.png").touch()
    rows = json.loads(irisassets("audit", folder, "--format", "json").out)
    assert [(row["verdict"], row["quality"]) for row in rows] == [
        ("none_found", None),
        ("jpeg", 80),
        ("unreadable", None),
    ]
    assert not (tmp_path / "catalog").exists()
