"""Where the right eye ranks in a one-to-many search, for a cumulative match characteristic (CMC)."""

import numpy as np
import polars as pl

from irisassets import evaluation, recognition
from irisassets.arrays import Floats, Ints
from irisassets.errors import InputError
from irisassets.results.results import Results
from irisassets.study.conditions import UNCOMPRESSED
from irisassets.tables import stored
from irisassets.tables.pictures.codes import CODES
from irisassets.tables.rates.scores import SCORES


def scores_of(results: Results, segmenter: str, extractor: str) -> pl.DataFrame:
    """A system's scores of the uncompressed images."""
    rows = stored.read(results.store, SCORES, results.name).filter(
        "complete", condition=UNCOMPRESSED, scenario="CCC", segmenter=segmenter, extractor=extractor
    )
    return rows.select("enrolled", "probe", "genuine", "failed", "score").collect()


class Gallery:
    """One image of each eye: the first that is a reference. The probes are the images of its genuine pairs.

    So a list of pairs, or the setting `across`, decides what is searched for.
    """

    def __init__(self, results: Results, pairs: pl.DataFrame) -> None:
        self.results = results
        eyes = results["images"].select(enrolled="image_id", eye=pl.struct("subject", "eye").rank("dense"))
        pairs = pairs.join(eyes, on="enrolled").sort(~pl.col("genuine"), "enrolled", "probe")
        references = pairs.unique("eye", keep="first", maintain_order=True).select("eye", image="enrolled")
        mated = pairs.filter("genuine", pl.col("enrolled").is_in(references["image"].implode()))
        images = pl.concat([references, mated.select("eye", image="probe")])
        # Stored scores cost nothing more to use, but new comparisons are limited to a sample.
        is_stored = len(references) * len(mated) <= len(pairs)
        plan = evaluation.searches(images["eye"].to_numpy(), *([len(images)] * 2 if is_stored else ()))
        self.enrolled, self.probes = images["image"][plan.gallery], images["image"][plan.probes]
        self.mates, self.sampled = plan.mates, plan.sampled

    def ranks(self, segmenter: str, extractor: str) -> Ints:
        """For each probe, the place of its own eye from 1 on. A tie counts against it."""
        if len(self.enrolled) < 2 or self.probes.is_empty():
            raise InputError("it takes two eyes that are references, one of them in a genuine pair.")
        scores = self._stored(scores_of(self.results, segmenter, extractor))
        if np.isnan(scores).any():
            scores = self._matched(segmenter, extractor, int(np.isnan(scores).sum()))
        return np.asarray((scores <= scores[np.arange(len(scores)), self.mates, None]).sum(axis=1))

    def _stored(self, pairs: pl.DataFrame) -> Floats:
        """A row for each probe, with NaN where there is no score."""
        scores = np.full((len(self.probes), len(self.enrolled)), np.nan)
        for probe, enrolled in (("enrolled", "probe"), ("probe", "enrolled")):  # a pair's own order wins
            found = pairs.select(
                pl.col(probe).cast(pl.Enum(self.probes), strict=False).to_physical(),
                pl.col(enrolled).cast(pl.Enum(self.enrolled), strict=False).to_physical(),
                "score",
            ).drop_nulls()
            scores[found[probe].to_numpy(), found[enrolled].to_numpy()] = found["score"].to_numpy()
        return scores

    def _matched(self, segmenter: str, extractor: str, lacking: int) -> Floats:
        system = {"condition": UNCOMPRESSED, "segmenter": segmenter, "extractor": extractor}
        rows = stored.read(self.results.store, CODES, self.results.name).filter(**system)
        codes = dict(rows.select("image_id", "code").collect().iter_rows())
        if not any(codes.values()):
            raise InputError(
                f"each probe must be scored against one image of every eye, but {lacking:,} of those pairs have no "
                'score, and the catalog has no codes of it to match. Set `impostors = "all"` in the grid, or give a '
                "list of pairs that has them."
            )
        gallery, probes = ([codes.get(name) for name in names] for names in (self.enrolled, self.probes))
        return recognition.search(gallery, probes, extractor).astype(np.float64)
