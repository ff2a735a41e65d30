import math

import numpy as np
import pytest

from irisassets.errors import InputError
from irisassets.recognition import EXTRACTORS, Extractor, compare, encode, match


def bits(code, *shape):
    return np.unpackbits(np.frombuffer(code, np.uint8)).reshape(shape).astype(bool)


def hamming(a, b):
    a, b = bits(a, 20, 512), bits(b, 20, 512)
    return min(np.mean(np.roll(a, shift, axis=1) != b) for shift in range(-16, 17))


def ko(a, b):
    return (bits(a, 2, 1920) & bits(b, 2, 1920)[::-1]).any(axis=0).sum() / 480


def dct(a, b):
    return np.cbrt((bits(a, 7, 1, 3, 1024) != bits(b, 1, 7, 3, 1024)).mean(axis=3).prod(axis=2)).min()


@pytest.mark.parametrize(
    ("name", "size", "obvious"), [("lg", 1280, hamming), ("ko", 480, ko), ("dct", 2688, dct)]
)
def test_bulk_matching_equals_the_definition(name, size, obvious):
    rng = np.random.default_rng(0)
    runs = [np.packbits((rng.random(8 * size) < rate).cumsum() % 2).tobytes() for rate in (0.002, 0.08, 0.5)]
    enrolled = [*runs, bytes(size), b"\xff" * size, b"\x55" * size]
    probes = [*enrolled[::-1], rng.bytes(size)]
    first, second = rng.permutation(list(np.ndindex(len(enrolled), len(probes)))).T
    expected = [obvious(enrolled[i], probes[j]) for i, j in zip(first, second, strict=True)]
    assert match(enrolled, probes, first, second, name) == pytest.approx(expected, abs=2e-7)


def test_every_shift_in_the_range_is_tried():
    code = np.random.default_rng(1).random((20, 512)) < 0.5
    turned = [np.packbits(np.roll(code, shift, axis=1)).tobytes() for shift in range(-17, 18)]
    scores = match(turned, turned, np.full(35, 17), np.arange(35), "lg")
    assert list(scores == 0) == [False, *[True] * 33, False]


@pytest.mark.parametrize(("name", "worst"), [("lg", 1), ("qsw", 1), ("ko", 4), ("dct", 1)])
def test_a_missing_code_on_either_side_gets_the_worst_score(name, worst):
    code = encode(np.random.default_rng(2).integers(0, 256, (64, 512), np.uint8), name)
    scores = match([None, code], [code, None], [0, 0, 1, 1], [0, 1, 0, 1], name)
    assert scores.dtype == np.float32
    assert list(scores) == [worst, worst, 0, worst]
    assert list(match([None], [None], [0], [0], name)) == [worst]
    assert len(match([], [], [], [], name)) == 0


def test_a_plug_in_needs_only_an_encoder_and_a_distance(monkeypatch):
    def distance(a, b):
        return abs(len(a) - len(b)) if a else math.nan

    monkeypatch.setitem(EXTRACTORS.built_in, "length", Extractor(np.ndarray.tobytes, distance))
    codes = [b"a", b"abcd", None, b""]
    assert list(match(codes, codes, [0, 0, 3], [1, 2, 0], "length")) == [3, math.inf, math.inf]


def test_a_distance_beyond_the_declared_worst_is_refused(monkeypatch):
    monkeypatch.setitem(EXTRACTORS.built_in, "far", Extractor(np.ndarray.tobytes, lambda a, b: 7, worst=1))
    with pytest.raises(InputError, match="distance of 7"):
        match([b"a"], [b"b"], [0], [0], "far")


def test_a_code_from_another_extractor_is_refused():
    with pytest.raises(InputError, match="480 bytes"):
        compare(bytes(1280), bytes(480), "lg")


@pytest.mark.parametrize(("first", "second"), [([0], [1]), ([-1], [0]), ([0, 0], [0])])
def test_pairs_that_do_not_fit_the_codes_are_refused(first, second):
    with pytest.raises(InputError):
        match([bytes(1280)], [bytes(1280)], first, second, "lg")
