import numpy as np
import pytest

from irisassets import fusion
from irisassets.segmentation.boundaries import ANGLES, Contour, Ellipse
from irisassets.segmentation.segmenter import Segmentation

SHAPE = (240, 320)
FAILED = Segmentation.failed(SHAPE, "no iris")


def circles(pupil, limbus):
    return Segmentation(Ellipse.circle(160, 120, pupil), Ellipse.circle(160, 120, limbus), SHAPE)


def candidate(mask):
    return fusion.candidates({"a": Segmentation(None, None, mask.shape, mask)})["a"]


def test_a_candidate_has_the_drawn_boundaries(drawn):
    found = candidate(drawn(30, 90, x=150, y=125))
    assert found.pupil.parameters[:4] == pytest.approx([150, 125, 30, 30], abs=0.7)
    assert found.limbus.parameters[:4] == pytest.approx([150, 125, 90, 90], abs=0.7)


@pytest.mark.parametrize(
    "mask", [np.zeros(SHAPE, bool), np.ones(SHAPE, bool), np.ones((1, 1), bool), np.eye(50, dtype=bool)]
)
def test_a_mask_without_a_ring_gives_a_failed_candidate(mask):
    found = candidate(mask)
    assert found.failure
    assert not found.mask.any()


def test_candidates_are_the_singles_and_the_pairs_in_alphabetical_order():
    found = dict.fromkeys(["wahet", "caht", "ifpp"], circles(40, 100))
    expected = ["caht", "ifpp", "wahet", "caht&ifpp", "caht&wahet", "ifpp&wahet"]
    assert list(fusion.candidates(found)) == expected


def test_a_pair_lies_between_its_inputs():
    fused = fusion.candidates({"a": circles(38, 96), "b": circles(42, 104)})["a&b"]
    assert (fused.pupil.radius, fused.limbus.radius) == pytest.approx((40, 100), abs=0.5)


def test_a_pair_with_one_failed_input_rests_on_the_other():
    made = fusion.candidates({"a": FAILED, "b": circles(40, 100), "c": FAILED})
    assert (made["a&b"].pupil, made["a&b"].limbus) == (made["b"].pupil, made["b"].limbus)
    assert [name for name, each in made.items() if each.failure] == ["a", "c", "a&c"]


def test_a_mask_counts_only_within_its_contour_for_unrolling(drawn):
    limbus = Contour(ANGLES, Ellipse.circle(160, 120, 100).points)
    found = Segmentation(Ellipse.circle(160, 120, 40), limbus, SHAPE, visible=drawn(40, 110))
    assert fusion.candidates({"a": found})["a"].limbus.radius == pytest.approx(100, abs=0.5)
