"""The CPU time of each command with all its processes, and of the methods of `Catalog` that have no command.

They make a new catalog of a folder with a subfolder for each person. The last person joins after the first run.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from irisassets import Catalog
from irisassets.render.formats import table

TINY = """[grids.tiny]
codecs = ["jpg"]
ratios = [10, 30]
precompression = []
metrics = ["psnr"]
segmenters = ["caht"]
extractors = ["lg"]
fusion = false
"""


def cpu_seconds():
    return time.process_time() + os.times().children_user + os.times().children_system


def command(checkout, scratch, *arguments):
    start = cpu_seconds()
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    arguments = [sys.executable, "-m", "irisassets", *map(str, arguments)]
    done = subprocess.run(arguments, cwd=scratch, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{done.stderr}")
    return cpu_seconds() - start


def runs(checkout, scratch, people, grids):
    """What every release has. Gives each step's name and seconds."""
    (scratch / "catalog").mkdir()
    (scratch / "catalog/irisassets.toml").write_text(TINY)
    for person in people[:-1]:
        shutil.copytree(person, scratch / "images" / person.name)
    yield "add", command(checkout, scratch, "add", "eyes", "images", *(f"--grid={grid}" for grid in grids))
    yield "run", command(checkout, scratch, "run")
    shutil.copytree(people[-1], scratch / "images" / people[-1].name)
    yield "run, with one more person", command(checkout, scratch, "run")
    yield "run, with nothing to do", command(checkout, scratch, "run")
    yield "export --variants", command(checkout, scratch, "export", "eyes", "--variants", "--output", "out")
    pairs = pl.read_csv(scratch / "out/pairs.csv")
    pairs.with_columns(score=np.random.default_rng(0).random(len(pairs))).write_csv(scratch / "scores.csv")
    yield "import-scores", command(checkout, scratch, "import-scores", "eyes", "scores.csv", "--distance")


def other_commands(checkout, scratch, grids):
    others = ["status", "report", "report --with-images", "export", "export --results", "audit images"]
    others += ["pack images --output records --bytes 2000", "prune", *["advise eyes"] * ("storage" in grids)]
    for other in others:
        yield other, command(checkout, scratch, *other.split())
    yield "sql", command(checkout, scratch, "sql", "from systems")


def methods(scratch):
    """In a process that has imported what they need, as a notebook has."""
    catalog = Catalog(scratch / "catalog", quiet=True)
    image = catalog.sql("SELECT min(image_id) FROM images").item()
    catalog.figure("eyes", "scores")
    calls = {
        "sql": lambda: catalog.sql("FROM systems"),
        "scan": lambda: catalog.scan("eers").collect(),
        "eye": lambda: catalog.eye("eyes", image).texture,
        "figure": lambda: catalog.figure("eyes", "det"),
        "segment_with": lambda: catalog.segment_with("eyes", "dark", lambda pixels: pixels < 100),
        "match_with": lambda: catalog.match_with(
            "eyes", "grey", np.mean, lambda a, b: abs(a - b), conditions=["none"]
        ),
        "remove": lambda: catalog.remove("eyes"),
    }
    for name, call in calls.items():
        start = cpu_seconds()
        call()
        yield f"Catalog.{name}", cpu_seconds() - start


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    parser.add_argument("folder", type=Path, help="eye images")
    parser.add_argument("--people", type=int, default=4, help="how many to take, evenly spread (default: 4)")
    parser.add_argument("--grid", action="append", help="repeat it for several (default: a tiny one)")
    parser.add_argument("--before", type=Path, metavar="CHECKOUT", help="another release, to time beside it")
    parser.add_argument("--repeats", type=int, default=1, help="of the runs; their median is given")
    options = parser.parse_args()
    everyone = sorted(options.folder.glob("*/"))
    people = everyone[:: len(everyone) // options.people][: options.people]
    ours, grids, rows = Path(__file__).parents[1], options.grid or ["tiny"], []
    checkouts = {"seconds": ours} | ({"before": options.before.resolve()} if options.before else {})
    for repeat in range(options.repeats):
        for column, checkout in checkouts.items():
            with tempfile.TemporaryDirectory() as folder:
                scratch = Path(folder)
                steps = list(runs(checkout, scratch, people, grids))
                if column == "seconds" and not repeat:
                    steps += [*other_commands(checkout, scratch, grids), *methods(scratch)]
            rows += [(column, *step) for step in steps]
    timed = pl.DataFrame(rows, ["column", "step", "value"], orient="row")
    print(table(timed.pivot("column", index="step", values="value", aggregate_function="median")))


if __name__ == "__main__":
    main()
