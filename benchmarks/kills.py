"""Kill runs at random moments, then compare the tables with an undisturbed run's: python -m benchmarks.kills"""

import random
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests import support

KILLS = 20
GRID = {"codecs": ["jpg", "jxr"], "metrics": ["psnr", "msssim"], "fusion": True}


def main():
    chance = random.Random(20)
    with TemporaryDirectory() as scratch:
        scratch = Path(scratch)
        source, log = support.put_eyes(scratch / "source", subjects=8, samples=3), scratch / "log"
        store = support.new_catalog(scratch / "killed", source, **GRID)
        kills = changes = 0
        while kills < KILLS:
            # The wait for a run's first file keeps the kills from all falling into its start-up.
            files = set(store.root.rglob("*.parquet"))
            with support.started(support.command(store, "run", "--workers", 2), log) as process:
                while process.poll() is None and set(store.root.rglob("part-*.parquet")) <= files:
                    time.sleep(0.02)
                time.sleep(chance.uniform(0, 3))
                if process.poll() is not None:  # it got through, so give the next one something to replace
                    assert process.returncode == 0, log.read_text()
                    changes += 1
                    for subject in range(1, 5):
                        support.put_eye(source, subject, 1, drawn_as=10 + changes)
                    continue
                victim = _kill(process, chance)
            kills += 1
            rows = sum(map(len, support.contents(store).values()))
            print(f"{kills:2}: killed {victim}; the tables read, with {rows:,} rows", flush=True)

        with support.started(support.command(store, "run"), log) as process:
            assert process.wait() == 0, log.read_text()
        undisturbed = support.new_catalog(scratch / "undisturbed", source, **GRID)
        support.update(undisturbed)
        support.assert_same_tables(store, undisturbed)
        print(f"After {kills} kills and {changes} changes of images, all tables equal an undisturbed run's.")


def _kill(process, chance):
    with suppress(psutil.Error, IndexError):
        if chance.random() < 0.3:
            support.workers_of(process)[0].kill()
            process.wait()
            return "a worker"
    support.kill_tree(process)
    return "the whole tree"


if __name__ == "__main__":
    main()
