"""The manual says what the code does."""

import importlib
import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import polars as pl
import pytest

from irisassets import Catalog
from irisassets.study import settings
from irisassets.study.conditions import conditions_of
from irisassets.study.grids import Grid
from irisassets.tables import TABLES
from tests import support
from tests.docs import tables_page

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_page_of_tables_is_current():
    assert tables_page.PAGE.read_text(encoding="utf-8") == tables_page.text(), tables_page.__doc__


def test_the_page_of_terms_is_current():
    assert tables_page.TERMS.read_text(encoding="utf-8") == tables_page.terms(), tables_page.__doc__


@pytest.mark.parametrize("query", blocks("docs/sql.md", "sql"), ids=lambda query: query[:40])
def test_each_sql_recipe_gives_rows(finished, query):
    assert len(Catalog(finished.root).sql(query))


def test_the_python_recipe_runs(copy, monkeypatch):
    monkeypatch.chdir(copy.root.parent)
    names = {}
    exec(blocks("docs/sql.md", "python")[0], names)
    assert names["catalog"].store.root == copy.root
    exec(blocks("docs/sql.md", "python")[1], names)
    assert names["distance"] < 0.4 and names["texture"].shape == (64, 512)


def test_the_settings_page_names_every_key_and_its_example_is_valid():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    for section in (settings.Dataset, Grid, settings.Schedule, settings.Compute):
        assert [key for key in section.model_fields if f"{key}`" not in page] == []
    example = settings.Settings.model_validate(tomllib.loads(blocks("docs/settings.md", "toml")[0]))
    assert len(conditions_of(example.grid("mine").plain())) == 10


def test_links_lead_to_a_file_and_to_its_heading():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
                anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
                assert anchor in anchors, (page, file, anchor)


def test_all_python_in_the_manual_is_well_formed():
    for page in PAGES:
        for block in blocks(page, "python"):
            compile(block, page, "exec")


def test_the_plug_in_example_runs_in_worker_processes(store, tmp_path):
    (metadata := tmp_path / "site" / "my_iris-1.dist-info").mkdir(parents=True)
    (metadata.parent / "my_iris.py").write_text(blocks("docs/extending.md", "python")[0])
    (metadata / "METADATA").write_text("Name: my-iris\nVersion: 1\n")
    groups = tomllib.loads(blocks("docs/extending.md", "toml")[0])["project"]["entry-points"]
    entries = [
        f"[{group}]\n{name} = {place}\n" for group, points in groups.items() for name, place in points.items()
    ]
    (metadata / "entry_points.txt").write_text("".join(entries))
    text = store.settings_file.read_text()
    for built_in, own in {"jpg": "poster", "psnr": "mae", "caht": "darkest", "lg": "pixels"}.items():
        text = text.replace(json.dumps(built_in), json.dumps(own))
    store.settings_file.write_text(text)

    subprocess.run(
        support.command(store, "run"), check=True, env=os.environ | {"PYTHONPATH": str(metadata.parent)}
    )
    tables = support.contents(store)
    assert tables["metrics"].filter(codec="poster", metric="mae")["value"].min() > 0
    assert (
        len(tables["eers"].filter(codec="poster", segmenter="darkest", extractor="pixels", split="all")) == 8
    )


def test_the_table_example_runs(ran, store, tmp_path, monkeypatch):
    (tmp_path / "my_table.py").write_text(blocks("docs/extending.md", "python")[-1])
    monkeypatch.syspath_prepend(tmp_path)
    table = importlib.import_module("my_table").BRIGHTNESS
    computed = support.update(store, tables=(*TABLES, table))
    assert {name: rows for name, rows in computed.items() if rows} == {"brightness": 30}
    rows = pl.read_parquet(store.tables / "brightness").filter(image_id="001/L/01.png", condition="none")
    assert rows["value"].item() == support.capture(1, "L", 1).image.mean()
