import csv
from pathlib import Path

import cv2
import numpy as np
import pytest

from irisassets.errors import Failure, InputError
from irisassets.recognition import compare, encode

VECTORS = Path(__file__).parent / "vectors"
NAMES = ["lg", "qsw", "ko", "dct"]


def rows(file, extractor):
    table = csv.DictReader((VECTORS / file).read_text().splitlines())
    return [row for row in table if row["extractor"] == extractor]


def texture(file):
    return cv2.imread(str(VECTORS / file), cv2.IMREAD_GRAYSCALE)


@pytest.mark.parametrize("name", NAMES)
def test_codes_equal_those_of_usit_in_every_bit(name):
    expected = {row["texture"]: row["code"] for row in rows("codes.csv", name)}
    assert {file: encode(texture(file), name).hex() for file in ("a1.png", "a2.png", "b1.png")} == expected


# USIT turns an LG or QSW code as one long ring, which spills bits from row to row.
@pytest.mark.parametrize(("name", "tolerance"), [("lg", 0.01), ("qsw", 0.01), ("ko", 1e-6), ("dct", 1e-6)])
def test_distances_agree_with_those_of_usit(name, tolerance):
    codes = {row["texture"]: bytes.fromhex(row["code"]) for row in rows("codes.csv", name)}
    pairs = rows("scores.csv", name)
    distances = [compare(codes[pair["first"]], codes[pair["second"]], name) for pair in pairs]
    assert len(distances) == 3
    assert distances == pytest.approx([float(pair["score"]) for pair in pairs], abs=tolerance)


@pytest.mark.parametrize("name", ["lg", "qsw"])
def test_a_turn_of_up_to_sixteen_columns_is_forgiven(name):
    original = texture("a1.png")
    distance = {
        turn: compare(encode(original, name), encode(np.roll(original, turn, axis=1), name), name)
        for turn in (-24, -16, 16, 24)
    }
    assert max(distance[-16], distance[16]) < 0.005
    assert min(distance[-24], distance[24]) > 0.3


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "column", [np.zeros(64), np.full(64, 255), np.arange(64)], ids=["black", "white", "rings"]
)
def test_a_texture_that_never_changes_with_the_angle_has_no_code(name, column):
    with pytest.raises(Failure, match="featureless"):
        encode(np.tile(column.astype(np.uint8)[:, None], 512), name)


@pytest.mark.parametrize("name", NAMES)
def test_detail_in_rows_that_an_extractor_ignores_makes_no_code(name):
    flat = texture("a1.png")
    flat[:58] = 90
    with pytest.raises(Failure, match="featureless"):
        encode(flat, name)


def test_ko_refuses_a_code_without_falls_since_any_two_such_match_perfectly():
    cells = np.tile([200, 100], 26).repeat(10)[:512]  # running sums of 50, 0, 50, 0 neither rise nor fall
    with pytest.raises(Failure, match="featureless"):
        encode(np.tile(cells.astype(np.uint8), (64, 1)), "ko")


@pytest.mark.parametrize("name", NAMES)
def test_the_layout_of_a_texture_in_memory_does_not_matter(name):
    assert encode(np.asfortranarray(texture("a1.png")), name) == encode(texture("a1.png"), name)


@pytest.mark.parametrize("wrong", [np.zeros((240, 320), np.uint8), np.zeros((64, 512))])
def test_only_a_texture_can_be_coded(wrong):
    with pytest.raises(InputError, match="unwrap"):
        encode(wrong, "lg")


def test_an_unknown_extractor_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="lg, qsw, ko, dct"):
        encode(texture("a1.png"), "gabor")
