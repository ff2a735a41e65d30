"""Time and memory of a small grid on 2,240 and on 22,400 synthetic images: python -m benchmarks.scale"""

from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from benchmarks.pipeline import timed_run
from irisassets import Catalog
from tests import support

GRID = {"codecs": ["j2k"], "ratios": [20], "precompression": [], "impostors": "first"}
DRAWN = 56  # subjects; drawing costs more than the run, so the others are copies with one pixel changed


def main():
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        for subjects in (448, 4480):
            for subject in range(subjects):
                (folder := source / "images" / f"{subject:04}").mkdir(parents=True, exist_ok=True)
                for sample in range(5):
                    image = support.capture(subject % DRAWN, "L", sample).image.copy()
                    image[0, 0] = subject // DRAWN
                    cv2.imwrite(str(folder / f"{sample}.bmp"), image)
            store = support.new_catalog(Path(scratch, str(subjects)), source, **GRID)
            support.edit(store, "datasets", support.NAME, ground_truth=None)
            cost = timed_run(store)
            pairs = (
                Catalog(store.root)
                .sql("SELECT max(impostor_pairs), bool_or(impostors_sampled) FROM eers")
                .row(0)
            )
            print(
                f"{5 * subjects:,} images: {1000 * cost['cpu'] / (5 * subjects):.1f} ms of CPU each, at most "
                f"{cost['megabytes']:.0f} MB in a process, {pairs[0]:,} impostor pairs{' (a sample)' * pairs[1]}"
            )


if __name__ == "__main__":
    main()
