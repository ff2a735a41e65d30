from dataclasses import replace

import cv2
import numpy as np
import pytest

from irisassets.datasets import synthetic
from irisassets.errors import Failure, InputError
from irisassets.recognition import (
    EXTRACTORS,
    Extractor,
    Iris,
    compare,
    encode,
    match,
    match_with_failures,
    unwrap,
    unwrap_mask,
)
from irisassets.recognition.masked_hamming import pack
from irisassets.segmentation import Ellipse, Lids, Segmentation

SHAPE = (240, 320)
RING = Segmentation(Ellipse.circle(160, 120, 36), Ellipse.circle(160, 120, 100), SHAPE)
BITS = (2, 16, 256)


def iris_of(eye):
    return Iris(eye.image, Segmentation(eye.pupil, eye.limbus, eye.image.shape, lids=eye.lids))


def noise(seed):
    return cv2.GaussianBlur(np.random.default_rng(seed).integers(0, 256, (64, 512), np.uint8), (0, 0), 1.5)


def sector(start, stop):
    mask = np.zeros((64, 512), bool)
    mask[:, start:stop] = True
    return mask


def definition(a, b):
    scores = []
    for shift in range(-16, 17):
        signs, usable = np.roll(a, shift, axis=-1)
        if (both := usable & b[1]).sum() >= 512:
            scores.append(0.5 - (0.5 - (signs != b[0])[both].mean()) * np.sqrt(both.mean()))
    return min(scores, default=1)


def test_bulk_matching_equals_the_definition():
    rng = np.random.default_rng(0)
    codes = [np.stack([rng.random(BITS) < 0.5, rng.random(BITS) < share]) for share in (1, 0.6, 0.25, 0.1, 0)]
    codes += [np.roll(codes[1], shift, axis=-1) for shift in (-17, -16, 5, 16, 17, 128)]
    packed = [pack(signs) + pack(usable) for signs, usable in codes]
    first, second = rng.permutation(list(np.ndindex(len(codes), len(codes)))).T
    expected = [definition(codes[i], codes[j]) for i, j in zip(first, second, strict=True)]
    assert match(packed, packed, first, second, "daugman") == pytest.approx(expected, abs=2e-7)


def test_it_tells_drawn_eyes_apart_by_a_wide_margin():
    codes = [iris_of(synthetic.draw(n // 2, "L", n % 2)).code("daugman") for n in range(16)]
    first, second = np.triu_indices(16, 1)
    scores, genuine = match(codes, codes, first, second, "daugman"), first // 2 == second // 2
    assert scores[genuine].max() < 0.4 < 0.44 < scores[~genuine].min()


def test_a_turned_head_changes_nothing():
    code, turned = (encode(np.roll(noise(0), shift, axis=1), "daugman") for shift in (0, 30))
    assert compare(code, turned, "daugman") == pytest.approx(compare(code, code, "daugman"), abs=1e-3)


def test_what_the_mask_hides_does_not_reach_the_code():
    mask = sector(40, 300)
    assert encode(noise(0), "daugman", mask) == encode(np.where(mask, noise(0), noise(1)), "daugman", mask)


def test_fewer_agreeing_bits_are_weaker_evidence():
    codes = [encode(noise(0), "daugman", sector(0, stop)) for stop in (512, 128)]
    whole, quarter = (0.5 - compare(code, code, "daugman") for code in codes)
    assert quarter == pytest.approx(whole / 2, rel=0.05)


def test_too_few_common_bits_are_a_failed_comparison():
    codes = [encode(noise(0), "daugman", sector(start, start + 150)) for start in (0, 256)] + [None]
    scores, failed = match_with_failures(codes, codes, [0, 0, 0], [0, 1, 2], "daugman")
    assert failed.tolist() == [False, True, True]
    assert scores[0] < 0.3
    assert scores[1] == scores[2] == compare(codes[0], codes[1], "daugman") == 1


@pytest.mark.parametrize(
    ("texture", "mask"),
    [
        (noise(0), sector(0, 0)),
        (noise(0), sector(0, 20)),
        (np.where(sector(0, 300), np.uint8(201), noise(0)), sector(0, 300)),
    ],
)
def test_too_little_texture_gets_no_code(texture, mask):
    with pytest.raises(Failure, match="too little"):
        encode(texture, "daugman", mask)


@pytest.mark.parametrize("mask", [np.ones(SHAPE, bool), np.ones((64, 512), np.uint8)])
def test_a_mask_of_another_kind_is_refused(mask):
    with pytest.raises(InputError, match="unwrap_mask"):
        encode(noise(0), "daugman", mask)


def test_the_mask_leaves_out_lids_and_what_lies_outside_the_frame():
    image = np.full((200, 320), 100, np.uint8)
    lidded = replace(RING, shape=image.shape, lids=Lids((60, 0, 0), (999, 0, 0)))
    rows = 120 + (36 + np.arange(64)[:, None]) * np.sin(np.arange(512) * np.pi / 256)
    for found in (lidded, replace(lidded, lids=None, visible=lidded.mask)):
        mask = unwrap_mask(image, found)
        assert not mask[(rows < 60) | (rows > 200)].any()
        assert mask[3:62][((rows > 62) & (rows < 198))[3:62]].all()


def test_the_mask_leaves_out_lashes_and_glints_but_keeps_crypts():
    image = np.full(SHAPE, 100, np.uint8)
    image[:60, 158:163] = image[188:193, 158:163] = 30
    image[118:123, 88:93] = 255
    mask = unwrap_mask(image, RING)
    lash, glint, crypt = mask[34, 384], mask[34, 256], mask[34, 128]
    assert (lash, glint, crypt) == (False, False, True)
    assert mask[3:62].mean() > 0.97


def test_a_segmentation_of_another_image_is_refused():
    with pytest.raises(InputError, match="that was segmented"):
        unwrap_mask(np.zeros((480, 640), np.uint8), RING)


@pytest.mark.parametrize("name", ["lg", "daugman"])
def test_a_failed_segmentation_gives_its_reason(name):
    with pytest.raises(Failure, match="no pupil"):
        Iris(np.zeros(SHAPE, np.uint8), Segmentation.failed(SHAPE, "no pupil")).code(name)


def test_only_a_plug_in_that_asks_for_the_mask_gets_it(monkeypatch):
    plain = Extractor(lambda texture: texture.tobytes(), lambda a, b: 0)
    masked = replace(plain, encode=lambda texture, mask: texture[mask].tobytes(), masked=True)
    monkeypatch.setitem(EXTRACTORS.built_in, "plain", plain)
    monkeypatch.setitem(EXTRACTORS.built_in, "masked", masked)
    eye = synthetic.draw(0, "L", 1)
    iris, texture = iris_of(eye), unwrap(eye.image, eye.pupil, eye.limbus)
    assert iris.code("plain") == encode(texture, "masked") == texture.tobytes()
    assert 0.4 * texture.size < len(iris.code("masked")) == iris.mask.sum() < 0.95 * texture.size
