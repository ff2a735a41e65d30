"""Small catalogs of synthetic eyes, and ways to run and compare them."""

import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, nullcontext, suppress
from functools import cache

import cv2
import polars as pl
import psutil
from polars.testing import assert_frame_equal

from irisassets import kinds
from irisassets.datasets import synthetic
from irisassets.engine.run import Run
from irisassets.engine.store import Store
from irisassets.engine.workers import THIS_PROCESS
from irisassets.operations import running
from irisassets.operations.progress import Reporter
from irisassets.segmentation import Segmentation
from irisassets.study import settings
from irisassets.study.snapshot import Snapshot
from irisassets.tables import TABLES

NAME = "eyes"
SMALL_GRID = {
    "codecs": ["jpg"],
    "ratios": [10, 30],
    "precompression": [75],
    "metrics": ["psnr"],
    "segmenters": ["caht"],
    "extractors": ["lg"],
    "fusion": False,
    "kept_boundaries": True,
    "impostors": "all",
}
SIZES = {"pupil_diameters": [50, 160], "iris_diameters": [160, 280]}

capture = cache(synthetic.draw)


def put_eye(folder, subject, sample, drawn_as=None):
    """Write an image and its mask under `folder`, and give the image's path."""
    eye = capture(subject, "L", drawn_as or sample)
    for part, pixels in (("truth", eye.visible.astype("uint8") * 255), ("images", eye.image)):
        path = folder / part / f"{subject:03}" / "L" / f"{sample:02}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(".png", pixels)[1].tobytes())
    return path


def put_eyes(folder, subjects=3, samples=2):
    for subject in range(1, subjects + 1):
        for sample in range(1, samples + 1):
            put_eye(folder, subject, sample)
    return folder


def new_catalog(root, source, name=NAME, **grid):
    store = Store(root)
    store.create()
    with settings.editing(store) as document:
        document["grids"] = {"small": SMALL_GRID | grid}
        folders = {"images": str(source / "images"), "ground_truth": str(source / "truth")}
        document["datasets"] = {name: {**folders, "grid": "small", **SIZES}}
    return store


def edit(store, section, name, **changes):
    """A value of None deletes the key."""
    with settings.editing(store) as document:
        for key, value in changes.items():
            if value is None:
                del document[section][name][key]
            else:
                document[section][name][key] = value


def edit_grid(store, **changes):
    edit(store, "grids", "small", **changes)


def snapshot(store, name=NAME):
    return Snapshot(store, settings.load(store), name)


def planned(store, name=NAME, tables=TABLES, verify=False):
    """A run that has computed nothing yet."""
    return Run(snapshot(store, name), tables, verify)


def no_workers(*_):
    """In the place of worker processes, which take seconds to start."""
    return nullcontext(THIS_PROCESS)


def update(store, name=NAME, only=None, tables=TABLES):
    """What the assets do, without Dagster and in this process. Gives the rows computed for each table."""
    with running.started(store, name, Reporter(), tables, download=False) as run:
        outcomes = running.update(run, only or tables, THIS_PROCESS, Reporter())
        return {table.name: outcome.computed for table, outcome in outcomes}


def contents(store):
    """Every table, read as a user would with plain polars."""
    return {
        table.name: pl.scan_parquet(store.tables / table.name).collect().sort("dataset", *table.key)
        for table in TABLES
    }


def assert_same_tables(first, second):
    first, second = (side if isinstance(side, dict) else contents(side) for side in (first, second))
    for name in first:
        assert_frame_equal(first[name], second[name], check_exact=True)


def command(store, *arguments):
    return [sys.executable, "-m", "irisassets", "--catalog", str(store.root), *map(str, arguments)]


@contextmanager
def started(arguments, log, **options):
    """A process that is ended on leaving, with all that it started."""
    with log.open("ab") as output:
        process = subprocess.Popen(arguments, stdout=output, stderr=output, start_new_session=True, **options)
    try:
        yield process
    finally:
        kill_tree(process)


def workers_of(process):
    return [
        child for child in psutil.Process(process.pid).children() if "popen_loky" in " ".join(child.cmdline())
    ]


def kill_tree(process):
    if process.poll() is None:
        kill([psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)])
    process.wait()


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def address_in(log):
    """The address and the token that `ui` prints, once it answers."""
    address, token = until(lambda: re.search(r"(http://\S+)/\?token=(\w+)", log.read_text())).groups()
    urllib.request.urlopen(f"{address}/server_info?token={token}", timeout=180).close()
    return address, token


def until(condition, seconds=180, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def traces(folder, word):
    """The files that have it in their name, in their bytes, or in the rows of a Parquet file."""
    found = []
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            content = path.read_bytes()
            if path.suffix == ".parquet":
                content += pl.read_parquet(content).select(pl.col(pl.String)).write_csv().encode()
            if word in str(path.relative_to(folder)) or word.encode() in content:
                found.append(str(path))
    return found


def no_iris(image):
    """What a guided codec is told about an image in which no iris was found."""
    return kinds.regions("whole", Segmentation.failed(image.shape, "no iris"))
