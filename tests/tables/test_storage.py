"""Image kinds, sizes in bytes and one-to-many search, from the files to the tables."""

import cv2
import numpy as np
import polars as pl
import pytest
from skimage.metrics import peak_signal_noise_ratio

from irisassets import Catalog, compression, kinds, recognition, records
from irisassets.errors import InputError
from irisassets.results.views import views
from irisassets.segmentation.framing import Framing
from irisassets.tables import outlines
from irisassets.tables.rates.identification import identify
from tests import support

BLANK = "003/L/03.png"


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    """Off-centre eyes in larger frames, so that a crop's coordinates are far from the original's."""
    folder = tmp_path_factory.mktemp("kinds")
    source = support.put_eyes(folder / "source")
    for path in source.rglob("*.png"):
        cv2.imwrite(str(path), np.pad(cv2.imread(str(path), 0), ((90, 0), (130, 10)), mode="edge"))
    cv2.imwrite(str(source / "images" / BLANK), np.full((330, 460), 90, np.uint8))
    grid = {"codecs": ["iso"], "kinds": ["whole", "cropped", "masked"], "ratios": [], "bytes": [200, 3000]}
    grid |= {
        "precompression": [],
        "segmenters": ["consensus"],
        "extractors": ["daugman"],
        "identification": True,
    }
    support.update(store := support.new_catalog(folder / "catalog", source, **grid))
    return Catalog(store.root)


def row(catalog, table, **chosen):
    return catalog.scan(table).filter(image_id="001/L/01.png", **chosen).collect().row(0, named=True)


def test_a_whole_image_is_framed_like_its_original_and_a_crop_afresh(store, monkeypatch):
    framed, frame = [], Framing.of
    monkeypatch.setattr(Framing, "of", lambda image, *rest: framed.append(image) or frame(image, *rest))
    support.edit_grid(store, kinds=["whole", "cropped"], precompression=[], segmenters=["wahet"])
    support.update(store)
    originals = {support.capture(subject, "L", n).image.tobytes() for subject in (1, 2, 3) for n in (1, 2)}
    assert {image.tobytes() for image in framed if image.shape == (240, 320)} == originals
    assert len({image.tobytes() for image in framed if image.shape != (240, 320)}) == 2 * len(originals)


def test_a_whole_image_keeps_its_conditions_name(catalog):
    named = catalog.sql("SELECT kind, condition, series FROM conditions WHERE max_bytes = 3000 ORDER BY ALL")
    assert named.rows() == [
        ("cropped", "iso/bytes/3000/cropped", "iso/bytes/cropped"),
        ("masked", "iso/bytes/3000/masked", "iso/bytes/masked"),
        ("whole", "iso/bytes/3000", "iso/bytes"),
    ]


def test_a_crops_mask_comes_back_in_the_originals_coordinates(catalog):
    errors = catalog.sql(
        "SELECT max(e2) FROM segmentation_errors WHERE truth = 'visible' AND condition LIKE 'iso/bytes/3000/%'"
    )
    assert errors.item() < 0.08


def test_a_crops_code_matches_its_originals_with_found_and_with_kept_boundaries(catalog):
    original = row(catalog, "codes", condition="none")["code"]
    for kind in ("cropped", "masked"):
        for segmenter in ("consensus", "consensus@original"):
            code = row(catalog, "codes", condition=f"iso/bytes/3000/{kind}", segmenter=segmenter)["code"]
            assert recognition.compare(original, code, "daugman") < 0.3


@pytest.mark.parametrize("kind", ["cropped", "masked"])
def test_a_metric_compares_with_the_same_kind_uncompressed(catalog, kind):
    original = cv2.imdecode(np.frombuffer(row(catalog, "images")["png"], np.uint8), 0)
    reference = kinds.make(original, kind, outlines.from_row(row(catalog, "locations"), original.shape))
    condition = f"iso/bytes/3000/{kind}"
    decoded = compression.decode("iso", row(catalog, "variants", condition=condition)["bitstream"])
    assert row(catalog, "metrics", condition=condition)["value"] == pytest.approx(
        peak_signal_noise_ratio(reference, decoded), abs=0.01
    )


def test_an_original_that_cannot_be_located_is_a_counted_failure(catalog):
    for table in ("variants", "metrics", "masks", "codes"):
        failures = (
            catalog.scan(table).filter(image_id=BLANK, condition="iso/bytes/3000/masked").collect()["failure"]
        )
        assert len(failures) and failures.str.contains("the iris to crop around was not found").all()
    counted = catalog.sql(
        "SELECT DISTINCT failures, genuine_pairs FROM eers WHERE split = 'all' AND condition LIKE '%3000%'"
    )
    assert counted.rows() == [(1, 5)]


def test_a_size_that_no_file_fits_gives_a_failure_and_no_larger_file(catalog):
    variants = catalog.scan("variants").filter(pl.col("image_id") != BLANK, codec="iso").collect()
    too_small = variants.filter(target_bytes=200)
    assert too_small["bitstream"].count() == 0
    assert set(too_small["failure"]) == {"the codec has no file as small as 200 bytes"}
    assert variants.filter(target_bytes=3000)["bitstream"].bin.size().is_between(2800, 3000).all()


def test_a_guided_codec_is_told_of_the_stored_location_or_that_there_is_none(source, tmp_path):
    cv2.imwrite(str(source / "images" / BLANK), np.full((240, 320), 90, np.uint8))
    grid = {"codecs": ["iso-tuned"], "kinds": ["whole", "masked"], "ratios": [], "bytes": [1500]}
    grid |= {"precompression": [], "metrics": [], "segmenters": [], "extractors": []}
    support.update(store := support.new_catalog(tmp_path / "tuned", source, **grid))
    catalog = Catalog(store.root)
    original = cv2.imdecode(np.frombuffer(row(catalog, "images")["png"], np.uint8), 0)
    found = outlines.from_row(row(catalog, "locations"), original.shape)
    for kind in ("whole", "masked"):
        picture, regions = kinds.make(original, kind, found), kinds.regions(kind, found)
        (file,) = compression.compress(picture, "iso-tuned", [(1500, None)], True, regions=regions)
        stored = row(catalog, "variants", codec="iso-tuned", kind=kind)["bitstream"]
        assert stored == records.relabel(file.data, kind)
    blank = catalog.scan("variants").filter(image_id=BLANK, codec="iso-tuned", kind="whole").collect()
    assert (compression.decode("iso-tuned", blank["bitstream"].item()) == 90).all()


def test_the_papers_views_hold_whole_images_only(catalog):
    for view in ("metric_series", "error_series", "eer_series", "effects"):
        assert set(catalog.sql(f"FROM recompression.{view}")["series"]) - {"none"} == {"iso/bytes"}
    papers = [view.name for view in views() if view.name.startswith(("recompression.", "srcc"))]
    text = "".join(str(catalog.sql(" UNION ALL BY NAME ".join(f"(FROM {name})" for name in papers)).rows()))
    assert "iso/bytes" in text and "cropped" not in text and "masked" not in text


def test_a_card_has_the_compressed_reference_and_a_message_the_compressed_probe(catalog):
    codes = (
        catalog.scan("codes").filter(segmenter="consensus").select("image_id", "condition", "code").collect()
    )
    code, small = {(image, condition): code for image, condition, code in codes.rows()}, "iso/bytes/3000"
    for scenario, (reference, probe) in {"CARD": (small, "none"), "CUC": ("none", small)}.items():
        pair = catalog.scan("scores").filter(condition=small, scenario=scenario, segmenter="consensus")
        first, second, score = pair.select("enrolled", "probe", "score").collect().row(0)
        assert score == pytest.approx(
            recognition.compare(code[first, reference], code[second, probe], "daugman")
        )


def test_a_crop_is_padded_if_it_leaves_the_frame(catalog):
    stored = row(catalog, "locations")
    picture = kinds.make(np.full((330, 460), 9, np.uint8), "cropped", outlines.from_row(stored, (330, 460)))
    assert (stored["crop_height"], stored["crop_width"], stored["padded"]) == (
        *picture.shape,
        not picture.all(),
    )


def test_sizes_are_judged_on_all_pairs_but_copies_while_the_papers_keep_theirs(source, tmp_path):
    support.put_eyes(source, subjects=6)
    support.put_eye(source, 1, 3, drawn_as=1)
    grid = {"codecs": ["jpg"], "ratios": [], "bytes": [3000], "precompression": [], "metrics": []}
    grid |= {"impostors": "first", "kept_boundaries": False}
    support.update(store := support.new_catalog(tmp_path / "catalog", source, **grid))
    counts = "SELECT DISTINCT genuine_pairs, impostor_pairs FROM "
    assert Catalog(store.root).sql(f"{counts} eers WHERE split = 'all'").rows() == [(8, 15)]
    assert Catalog(store.root).sql(f"{counts} costs").rows() == [(7, 13 * 12 // 2 - 8)]
    advice = Catalog(store.root).advise(support.NAME, fmr=0.2, tolerance=50)
    assert advice.figures.size["fmr"] == 0.2 and "1 image repeated" in " ".join(str(advice).split())

    for subject in range(1, 7):
        support.put_eye(source, subject, 2, drawn_as=1)
    support.update(store)
    with pytest.raises(InputError, match="copies of one picture"):
        Catalog(store.root).advise(support.NAME)


def test_every_condition_is_searched_one_to_many(catalog):
    found = catalog.sql("SELECT condition, scenario, gallery, searches, rank_1 FROM identification")
    assert found.n_unique(["condition", "scenario"]) == 1 + 3 * 6
    # The blank image is never found.
    assert found.filter(condition="none").rows() == [("none", "CCC", 3, 4, 0.75)]


@pytest.mark.parametrize("scenario", ["CUC", "CARD"])
def test_identification_equals_a_brute_force_computation(scenario):
    rng, eye = np.random.default_rng(0), np.arange(160) // 4
    length = len(recognition.encode(rng.integers(0, 256, (64, 512), np.uint8), "lg"))
    irises = rng.random((40, 8 * length)) < 0.5

    def captures(noise):
        flips = rng.random((160, 8 * length)) < rng.uniform(0.1, noise, (160, 1))
        return [np.packbits(bits).tobytes() for bits in irises[eye] ^ flips]

    enrolled, probes = captures(0.3), captures(0.55)
    probes[5] = None
    names = [f"{number:03}" for number in range(160)]
    labels = pl.LazyFrame({"image_id": names, "subject": eye.astype(str), "eye": "L", "split": "test"})
    system = {"segmenter": "s", "extractor": "lg"}
    small, original = (probes, enrolled) if scenario == "CUC" else (enrolled, probes)
    (found,) = (
        identify(
            pl.LazyFrame([{"condition": "small", "scenario": scenario, **system}]),
            labels.select("image_id"),
            labels,
            pl.LazyFrame({"image_id": names, "code": small, "condition": "small", **system}).reverse(),
            pl.LazyFrame({"image_id": names, "code": original, "condition": "none", **system}),
        )
        .collect()
        .to_dicts()
    )

    sought = [image for image in range(160) if image % 4]
    scores = np.array(
        [
            [recognition.compare(code, probes[k], "lg") if probes[k] else 1 for code in enrolled[::4]]
            for k in sought
        ]
    )
    mated = scores[np.arange(120), eye[sought]]
    strangers = np.array(
        [np.delete(line, mate).min() for line, mate in zip(scores, eye[sought], strict=True)]
    )
    fnir = min(np.mean(mated > t) for t in np.append(scores, 0) if np.mean(strangers <= t) <= 0.01)
    assert 0.05 < 1 - found["rank_1"] < fnir < 0.5
    assert (found["gallery"], found["searches"], found["sampled"]) == (40, 120, False)
    assert (found["rank_1"], found["fnir_at_fpir_1e2"]) == (np.mean(mated < strangers), fnir)
