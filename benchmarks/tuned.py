"""How many bytes does `iso` need to separate eyes as well as `iso-tuned`?

Each uncompressed image is compared with the record of every other, which is segmented afresh.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import polars as pl

from benchmarks.coding import code_or_none
from irisassets import compression, datasets, evaluation, kinds, recognition, segmentation
from irisassets.segmentation.segmenting import retouched, segment_all

PANEL = {"learned": "daugman", "osiris": "daugman", "wahet": "lg"}
SIZES = {"iso": (1000, 1500, 2000, 3000, 4000), "iso-tuned": (1000, 2000)}
FMR = 0.001


def decoded_records(images, locations, kind):
    """The pictures under each codec and size, and a table of the iris's PSNR and of the time to encode."""
    pictures, rows = {}, []
    for image, found in zip(images, locations, strict=True):
        picture, regions = kinds.make(image, kind, found), kinds.regions(kind, found)
        iris = regions.iris & (cv2.dilate(picture, np.ones((5, 5))) < 240)  # without glints
        for codec, sizes in SIZES.items():
            start = time.process_time()
            files = compression.compress(picture, codec, [(n, None) for n in sizes], True, regions=regions)
            ms = 1e3 * (time.process_time() - start)
            for size, file in zip(sizes, files, strict=True):
                decoded = compression.decode(codec, file.data)
                pictures.setdefault((codec, size), []).append(decoded)
                rows.append((codec, size, cv2.PSNR(picture[iris], decoded[iris]), ms))
    return pictures, pl.DataFrame(rows, ["codec", "bytes", "psnr", "ms"], orient="row")


def fidelity(rows):
    plain, tuned = (rows.filter(pl.col("bytes").is_in(SIZES["iso-tuned"]), codec=codec) for codec in SIZES)
    both = tuned.with_columns(gain=pl.col("psnr") - plain["psnr"], ms_iso=plain["ms"])
    return both.group_by("bytes", maintain_order=True).agg(
        mean_gain_db=pl.mean("gain"),
        least_gain_db=pl.min("gain"),
        ms=pl.median("ms"),
        ms_iso=pl.median("ms_iso"),
    )


def panel_codes(pictures, sizes):
    codes = {name: [] for name in PANEL}
    for picture in pictures:
        for name, found in segment_all(picture, PANEL, sizes).items():
            iris = recognition.Iris(retouched(picture, name, sizes), found)
            codes[name].append(code_or_none(iris, PANEL[name]))
    return codes


def separation(scores, failed, genuine):
    """`margin` is the gap between the two mean scores, in standard deviations of the impostors' scores."""
    impostors = scores[~genuine & ~failed]
    genuines = np.where(failed, impostors.mean(), scores)[genuine]  # a failure is no better than a stranger
    gap = impostors.mean() - genuines.mean()
    return {
        "margin": gap / impostors.std(),
        "d_prime": gap / np.sqrt((impostors.var() + genuines.var()) / 2),
        "fnmr_percent": 100 * np.mean(genuines > evaluation.threshold_at_far(impostors, FMR)),
    }


def with_byte_factor(rows):
    """How many times the bytes `iso` needs for the same margin. Beyond its largest size, that size is taken."""

    def add(system):
        margins = system.filter(codec="iso")["margin"].cum_max()
        needed = np.exp(np.interp(system["margin"], margins, np.log(SIZES["iso"])))
        return system.with_columns(
            factor=pl.when(codec="iso-tuned").then(pl.Series(needed) / pl.col("bytes"))
        )

    return rows.group_by("system", maintain_order=True).map_groups(add)


def measure(folder, kind):
    labelled = datasets.survey(folder).images
    images = [datasets.read_image(image.path.read_bytes()) for image in labelled]
    sizes = segmentation.estimate_sizes(images)
    located = [
        (image, found, f"{label.subject}/{label.eye}")
        for image, label in zip(images, labelled, strict=True)
        if (found := segmentation.segment(image, "learned")).failure is None
    ]
    images, locations, eyes = zip(*located, strict=True)
    first, second = np.nonzero(~np.eye(len(images), dtype=bool))
    genuine = np.array(eyes)[first] == np.array(eyes)[second]

    pictures, encodes = decoded_records(images, locations, kind)
    references, rows = panel_codes(images, sizes), []
    for (codec, size), decoded in pictures.items():
        for name, probes in panel_codes(decoded, sizes).items():
            matches = recognition.match_with_failures(references[name], probes, first, second, PANEL[name])
            row = {"system": f"{name} + {PANEL[name]}", "codec": codec, "bytes": size}
            rows.append(row | separation(*matches, genuine))
    return with_byte_factor(pl.DataFrame(rows)), fidelity(encodes)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tuned", description=__doc__)
    parser.add_argument("folder", type=Path, help="50 to 500 eye images, with several of each eye")
    parser.add_argument("--kind", choices=["whole", "cropped", "masked"], default="masked")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=2):
        print(*measure(options.folder, options.kind), sep="\n")


if __name__ == "__main__":
    main()
