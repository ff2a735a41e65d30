"""The page docs/segmenter.md, followed as its reader would."""

import shlex
from pathlib import Path

import cv2
import numpy as np
import polars as pl
import pytest

from irisassets import Catalog
from tests import support
from tests.docs.test_docs import ROOT, blocks

PAGE = "docs/segmenter.md"


def test_the_page_leads_from_masks_to_a_table_and_a_figure(irisassets, tmp_path, monkeypatch):
    monkeypatch.chdir(support.put_eyes(tmp_path))
    for path in Path("truth").glob("00[12]/L/*.png"):
        (folder := Path("unet", *path.parts[1:-1])).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / path.name), cv2.erode(cv2.imread(str(path), 0), np.ones((2, 2), np.uint8)))

    said = ""
    for command in "".join(blocks(PAGE, "sh")).split("irisassets ")[1:]:
        done = irisassets(*shlex.split(command))
        assert not done.failed, done.err
        said += done.out
    assert "unet has masks for 4 of the 6 images" in said and "iou_loss" in said

    text = (ROOT / PAGE).read_text(encoding="utf-8")
    for name in ("paper/tables/leaderboard.tex", "paper/figures/iou.pdf", "catalog/reports/eyes.html"):
        assert name in text and Path(name).stat().st_size
    assert "unet" in Path("paper/tables/leaderboard.tex").read_text(encoding="utf-8")
    first = pl.read_csv("paper/tables/leaderboard.csv").filter(split="all", place=1)
    assert first.select("segmenter", "images", "left_out", "extractor").rows() == [("unet", 4, 2, "daugman")]
    assert Catalog("catalog").sql(blocks(PAGE, "sql")[0]).row(0)[:2] == ("unet", 4)


@pytest.mark.parametrize(
    ("masks", "message"),
    [
        (["truth"], "such as unet=/data/unet"),
        (["a="], "such as unet=/data/unet"),
        (["my net=truth"], "cannot be a name"),
        (["caht=truth"], "'caht' in --masks is taken"),
        (["a=truth", "a=truth"], "'a' in --masks is taken"),
        (["a=absent"], "There is no folder"),
    ],
)
def test_a_mistyped_mask_folder_is_explained_and_adds_nothing(
    irisassets, source, monkeypatch, tmp_path, masks, message
):
    monkeypatch.chdir(source)
    assert message in irisassets("add", "eyes", "images", *(f"--masks={each}" for each in masks)).err
    assert not (tmp_path / "catalog").exists()
