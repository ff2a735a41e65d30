"""The wheel works outside the checkout. `make wheel-check` runs this; it takes too long for `make test`."""

import json
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

from tests import support


def test_the_wheel_runs_the_demo_and_serves_the_ui_from_an_unrelated_folder(tmp_path, monkeypatch):
    def run(*words):
        return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, Path(__file__).parents[1])
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/python", "-m", "pip", "install", *tmp_path.glob("*.whl"))
    irisassets = tmp_path / "venv/bin/irisassets"

    report = tmp_path / "catalog/reports/demo.html"
    said = run(irisassets, "demo")
    assert str(report) in said and "How small can the images be?\nUse " in said
    rows = json.loads(run(irisassets, "sql", "from recompression.table_6", "--format", "json"))
    assert [0 < row["ko_pct"] < 50 for row in rows] == [True, True]
    report.unlink()
    run(irisassets, "report")
    assert "<html" in report.read_text(encoding="utf-8")

    port = support.free_port()
    query = json.dumps({"query": "{ assetNodes { assetKey { path } } }"}).encode()
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/graphql", query, {"Content-Type": "application/json"}
    )

    def assets():
        with suppress(OSError):
            return json.load(urllib.request.urlopen(request))["data"]["assetNodes"]

    with support.started([irisassets, "ui", "--port", str(port)], tmp_path / "ui.log"):
        assert {"assetKey": {"path": ["fusion", "table_5"]}} in support.until(assets, pause=0.5)
        assert (
            urllib.request.urlopen(f"http://127.0.0.1:{port}/reports/demo.html").read() == report.read_bytes()
        )
