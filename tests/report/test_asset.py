import subprocess
import sys

import dagster as dg

from irisassets.defs.report import report_asset
from irisassets.defs.resources import Engine
from irisassets.report import page, results
from tests import support
from tests.support import NAME


def materialise(store):
    asset = report_asset(dg.DynamicPartitionsDefinition(name="datasets"))
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions(asset.partitions_def.name, [NAME])
        resources = {"engine": Engine(catalog=str(store.root), workers=1)}
        run = dg.materialize([asset], instance=instance, partition_key=NAME, resources=resources)
    (event,) = run.asset_materializations_for_node("report")
    return {key: value.value for key, value in event.metadata.items()}


def test_the_report_is_written_again_only_when_its_tables_change(store, source):
    support.edit_grid(store, codecs=[], metrics=[])
    support.update(store)
    first = materialise(store)
    assert first["path"] == str(store.report(NAME)) and "caht with lg" in first["findings"]
    assert "data:image/png" in first["plots"] and "webp" not in first["plots"]

    with results.read(store, NAME) as found:
        asked_for = page.write(found, with_images=True).read_bytes()
    support.update(store)
    assert materialise(store) == first and store.report(NAME).read_bytes() == asked_for

    support.put_eye(source, 1, 3)
    support.update(store)
    assert "7 images" in materialise(store)["findings"]
    assert "7 images" in store.report(NAME).read_text(encoding="utf-8")


def test_defining_the_asset_does_not_load_matplotlib():
    code = "import sys, irisassets.defs.report; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
