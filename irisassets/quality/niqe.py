"""NIQE (Mittal, Soundararajan and Bovik 2013): the distance from the scene statistics of pristine images."""

import io
import math
from functools import cache

import cv2
import numpy as np

from irisassets.arrays import Floats, Grey
from irisassets.errors import Failure
from irisassets.quality.metric import Metric
from irisassets.quality.parameters import ParameterFile
from irisassets.quality.scene_statistics import fit_scene

RELEASE = "https://raw.githubusercontent.com/utlive/niqe/d80aead297ff48b0254c39806f3a277b3ecbfc8d"
PRISTINE = ParameterFile(
    "niqe_modelparameters.mat",
    f"{RELEASE}/modelparameters.mat",
    "fa2aa4d12dd9595c3fb6bf8b4e1a15c79d5d1469238d0901c88dead195be578d",
)
BLOCK = 96


def features(image: Grey) -> Floats:
    """A row for each whole block: eighteen features at full size, then eighteen at half."""
    down, across = (n // BLOCK for n in image.shape)
    if down * across < 2:
        raise Failure(f"the image is smaller than two blocks of {BLOCK}x{BLOCK}")
    fit = fit_scene(image[: down * BLOCK, : across * BLOCK], cv2.BORDER_REPLICATE, (BLOCK, BLOCK))
    luminance = np.stack([fit.shape, (fit.left_scale + fit.right_scale) / 2], axis=-1)[:, :, 0]
    products = np.stack([fit.shape, fit.mean, fit.left_scale, fit.right_scale], axis=-1)[:, :, 1:]
    full, half = np.dstack([luminance, products.reshape(2, down * across, -1)])
    return np.hstack([full, half])


def _score(image: Grey) -> float:
    blocks = features(image)
    complete = blocks[~np.isnan(blocks).any(axis=1)]
    if len(complete) == 0:
        raise Failure("every block of the image is too flat")
    covariance = np.cov(complete, rowvar=False) if len(complete) > 1 else 0
    pristine_mean, pristine_covariance = _pristine()
    offset = pristine_mean - np.nanmean(blocks, axis=0)
    return math.sqrt(offset @ np.linalg.solve((pristine_covariance + covariance) / 2, offset))


@cache
def _pristine() -> tuple[Floats, Floats]:
    from scipy.io import loadmat

    model = loadmat(io.BytesIO(PRISTINE.read()))
    return model["mu_prisparam"].ravel(), model["cov_prisparam"]


NIQE = Metric(_score, higher_is_better=False, full_reference=False, needs=(PRISTINE,), version=2)
