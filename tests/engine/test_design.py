import polars as pl
import pytest

from irisassets.errors import InputError
from irisassets.study import settings
from irisassets.study.conditions import conditions_of
from irisassets.study.grids import BUILT_IN, Grid
from tests.support import (
    NAME,
    SMALL_GRID,
    assert_same_tables,
    contents,
    edit,
    edit_grid,
    new_catalog,
    snapshot,
    update,
)


def add_grid(store, name, **grid):
    with settings.editing(store) as document:
        document["grids"][name] = SMALL_GRID | grid


def test_the_paper_grid_measures_at_one_basis_and_recognises_at_the_other(store):
    edit(store, "datasets", NAME, grid="paper")
    design = snapshot(store).design
    assert len(design.conditions) == 391
    for frame, basis in (
        (design.measurements, "bmp24"),
        (design.errors, "bmp24"),
        (design.comparisons, "grey"),
    ):
        assert set(frame["basis"]) == {None, basis}
        assert frame["condition"].n_unique() == 196
    assert design.conditions.filter(condition="jxr/grey/75/q100").select("series", "single").rows() == [
        ("jxr/grey/q100", "jxr/grey/75")
    ]


def test_several_grids_give_the_union_of_their_rows_and_not_their_product(ran, store):
    before = contents(store)
    add_grid(
        store,
        "other",
        codecs=["j2k"],
        bytes=[3000],
        ratios=[],
        precompression=[],
        extractors=["ko"],
        metrics=[],
    )
    edit(store, "datasets", NAME, grid=["small", "other"])
    assert update(store)["variants"] == 6
    after = contents(store)
    systems = after["eers"].select("codec", "extractor").unique()
    assert set(systems.rows()) == {("none", "lg"), ("jpg", "lg"), ("none", "ko"), ("j2k", "ko")}
    assert_same_tables({"metrics": before["metrics"]}, after)
    assert_same_tables({"scores": before["scores"]}, {"scores": after["scores"].filter(extractor="lg")})


def test_all_uses_of_an_extractor_take_the_same_pairs(store):
    edit_grid(store, impostors="first", extractors=["lg", "qsw"])
    add_grid(store, "other", segmenters=["wahet"], extractors=["lg"], impostors="all")
    edit(store, "datasets", NAME, grid=["small", "other"])
    pairs = snapshot(store).design.comparisons.select("extractor", "pairs").unique()
    assert set(pairs.rows()) == {("lg", 15), ("qsw", 6)}


def test_a_missing_plug_in_stops_only_the_data_set_that_needs_it(source, tmp_path, irisassets):
    store = new_catalog(tmp_path / "catalog", source, codecs=[])
    add_grid(store, "foreign", segmenters=["unet"])
    with settings.editing(store) as document:
        document["datasets"]["other"] = {"images": str(source / "images"), "grid": "foreign"}
    with pytest.raises(InputError, match=r"grid 'foreign'.*no segmenter 'unet'. Choose from: caht"):
        update(store, "other")
    assert update(store)["images"] == 6
    status = irisassets("status")
    assert "current" in status.out and status.err.startswith("Error: other: ")
    assert not irisassets("add", "third", source / "images").failed
    assert not irisassets("remove", "other", "--yes").failed


def test_a_new_label_redoes_no_picture(ran, store):
    edit(store, "datasets", NAME, same_person=[["001", "003"]])
    computed = update(store)
    assert contents(store)["images"].select(pl.n_unique("subject")).item() == 2
    assert computed["scores"] and not any(
        computed[name] for name in ("variants", "metrics", "masks", "codes")
    )


def test_only_storage_leaves_out_combinations_of_its_lists():
    storage = Grid(like="storage")
    typed = Grid(codecs=storage.codecs, kinds=storage.kinds, bytes=storage.bytes, precompression=[])
    counts = [len(conditions_of(grid.plain())) for grid in (BUILT_IN["storage"], storage, typed)]
    assert counts == [1 + 11, 1 + 11, 1 + 2 * 3 * 6]


def test_a_grid_like_a_built_in_one_changes_only_the_keys_that_it_names():
    own = Grid(like="storage", impostors="all", bytes=[2500])
    assert (own.codecs, own.extractors, own.ratios) == (["iso", "iso-tuned"], ["daugman"], [])
    assert own.plain()[0].kinds == ["whole", "cropped", "masked"]
    assert (own.impostors, own.bytes) == ("all", [2500])
    with pytest.raises(ValueError, match="like names a built-in grid, and not 'card'"):
        Grid(like="card")
