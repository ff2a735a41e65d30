"""The metrics against the values of their authors' programs."""

import csv
from pathlib import Path

import cv2
import pytest

from irisassets import quality

VECTORS = Path(__file__).parent / "vectors"
ROWS = list(csv.DictReader((VECTORS / "expected.csv").read_text().splitlines()))
TOLERANCES = {"psnr": {"abs": 1e-8}, "nrpqa": {"abs": 1e-8}, "vsnr": {"abs": 1e-4}, "brisque": {"abs": 0.005}}


def read(reference, distorted, metric):
    x, y = (cv2.imread(VECTORS / name, cv2.IMREAD_GRAYSCALE) for name in (reference, distorted))
    return quality.Judge(x, [metric])(y)[metric]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['metric']}-{row['distorted']}")
def test_a_metric_gives_the_value_of_its_authors_program(row):
    _, problem = quality.usable([row["metric"]], download=False)
    if problem:
        pytest.skip(problem)
    expected = pytest.approx(float(row["value"]), **TOLERANCES.get(row["metric"], {"rel": 1e-3}))
    assert read(row["reference"], row["distorted"], row["metric"]).value == expected


def test_vsnr_is_saturated_only_where_the_distortion_is_invisible():
    assert read("camera.png", "camera_jpgq100.png", "vsnr").saturated
    assert not read("cell.png", "cell_jxr75.png", "vsnr").saturated
