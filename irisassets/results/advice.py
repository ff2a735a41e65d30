"""The figures behind a recommended file size. `recommendation` puts them into words."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from irisassets import packing
from irisassets.errors import InputError
from irisassets.evaluation.bootstrap import ALPHA
from irisassets.evaluation.cost import FALSE_MATCHES
from irisassets.records.profiles import Profile
from irisassets.results import connection as database
from irisassets.tables.mapping import Row
from irisassets.tables.rates import costs

IN_A_GRID = 'set `{}` in the data set\'s grid. A grid of yours can start from a built-in one, with `like = "storage"`.'

_ALLOWED = pl.col("ruled_out").fill_null("padding") == "padding"  # by the question
_SYSTEMS = """
    SELECT segmenter, extractor, standing FROM systems
    SEMI JOIN (FROM eers WHERE codec <> 'none' AND precompression IS NULL) USING (dataset, segmenter, extractor)
    ORDER BY place"""
_WITHOUT_BASELINE = """
    SELECT segmenter FROM segmenters ANTI JOIN systems USING (dataset, segmenter)
    WHERE role = 'imported' AND segmenter IN (SELECT segmenter FROM eers)"""
_SEARCHES = """
    SELECT identification.* FROM identification JOIN systems USING (dataset, segmenter, extractor)
    WHERE segmenter = coalesce(?, segmenter) AND extractor = coalesce(?, extractor)
    QUALIFY rank() OVER (ORDER BY place) = 1"""
_DIFFERENT_PICTURES = """
    SELECT 1 FROM images GROUP BY subject, eye HAVING count(DISTINCT coalesce(pixels_sha256, sha256)) > 1"""
_PAIRS_OF_ALL_IMAGES = """
    SELECT ((sum(images) ** 2 - sum(images ** 2)) / 2)::BIGINT
    FROM (SELECT count(*) AS images FROM images GROUP BY subject, eye)"""


# Of each condition, the extremes that a profile judges.
_EXTREMES = """
    SELECT condition, codec, kind, min(bytes) AS least, max(bytes) AS most, arg_max(shape, shape[1] * shape[2]) AS shape
    FROM (
        SELECT variants.*, CASE kind WHEN 'whole' THEN [width, height] ELSE [crop_width, crop_height] END AS shape
        FROM variants JOIN images USING (dataset, image_id) LEFT JOIN locations USING (dataset, image_id)
        WHERE codec <> 'none' AND precompression IS NULL AND variants.bytes IS NOT NULL)
    GROUP BY ALL"""


@dataclass(frozen=True)
class Question:
    """Rates are fractions. With `max_bytes` it is the reverse question: what is the best way to fit that size?"""

    fmr: float = 0.001
    tolerance: float = 0.01
    max_bytes: int | None = None
    segmenter: str | None = None
    extractor: str | None = None
    kind: str | None = None
    profile: Profile | None = None

    @property
    def of_one_system(self) -> bool:
        return bool(self.segmenter or self.extractor)


@dataclass(frozen=True)
class Advice:
    question: Question
    sizes: pl.DataFrame  # the view tested_sizes
    choices: pl.DataFrame  # like the view recommendations: the best first, in each scenario
    # The table identification, for the most accurate system of the panel that has rows.
    searches: pl.DataFrame
    systems: pl.DataFrame  # all that matched compressed images
    ranked: pl.DataFrame  # the view systems
    records: dict[str, Row]  # by condition: what a profile judges
    possible_impostors: int  # pairs, if every image were compared with every other
    flaws: Sequence[str] = ()  # of the pilot, each as a clause

    @cached_property
    def size(self) -> Row:
        """The row of `sizes` that the answer's first sentence is about."""
        return self.best(self.scenario) or self.least_harmful(self.scenario).row(0, named=True)

    @property
    def scenario(self) -> str:
        """The scenario of the answer's first sentence: CUC, unless only CCC was scored or fits the size."""
        return str(self.choices["scenario"][0])

    @property
    def ranking(self) -> pl.DataFrame:
        """The rows of `sizes` that were chosen, in order of merit."""
        chosen = self.choices.select("scenario", "condition", "best")
        return chosen.join(self.sizes, on=["scenario", "condition"], maintain_order="left")

    @property
    def people_for_proof(self) -> int:
        """The people needed to prove the tolerance. Fewer could all be spared by a rise of that size."""
        return math.ceil(math.log(ALPHA) / math.log1p(-self.question.tolerance))

    @property
    def pairs_for_fmr(self) -> int:
        return math.ceil(round(FALSE_MATCHES / self.question.fmr, 6))

    @property
    def people_for_fmr(self) -> int:
        """The people needed for `pairs_for_fmr`, if all images are compared. Pairs grow with their square."""
        people: int = self.size["subjects"]
        return math.ceil(people * math.sqrt(self.pairs_for_fmr / self.possible_impostors))

    def best(self, scenario: str) -> Row | None:
        return next(self.ranking.filter("best", scenario=scenario).iter_rows(named=True), None)

    def least_harmful(self, scenario: str) -> pl.DataFrame:
        """The size to name when none will do: the least harmful among the largest of each codec and kind."""
        largest = pl.col("max_bytes") == pl.max("max_bytes").over("codec", "kind")
        return _by_harm(self.sizes.filter(_ALLOWED, scenario=scenario).filter(largest)).head(1)


def advise(connection: database.Connection, dataset: str, question: Question) -> Advice:
    """The connection must see only this data set. It keeps the question as its variables."""
    for sentence in database.out_of_step(connection):
        raise InputError(sentence)
    systems = database.rows(connection, _SYSTEMS)
    _check_baseline(connection, dataset, question, systems)
    _check_names(systems, dataset, question)
    records = {row["condition"]: row for row in database.rows(connection, _EXTREMES).to_dicts()}
    refused = {name: against(question.profile, row) for name, row in records.items() if question.profile}
    variables = vars(question) | {"against_profile": [name for name in refused if refused[name]]}
    for name in ("fmr", "tolerance", "segmenter", "extractor", "kind", "against_profile"):
        connection.execute(f"SET VARIABLE {name} = ?", [variables[name]])

    if (sizes := database.rows(connection, "FROM tested_sizes")).is_empty():
        raise InputError(_why_not(connection, dataset))
    _check_choice(sizes, question, refused)
    choices = database.rows(connection, "FROM recommendations")
    if question.max_bytes is not None:
        choices = _fitting(sizes.filter(_ALLOWED), question.max_bytes).select(choices.columns)
    searches = database.rows(connection, _SEARCHES, [question.segmenter, question.extractor])
    ranked, impostors = (database.rows(connection, query) for query in ("FROM systems", _PAIRS_OF_ALL_IMAGES))
    return Advice(question, sizes, choices, searches, systems, ranked, records, impostors.item())


def against(profile: Profile, records: Row) -> list[str]:
    """Why some of a condition's files would break the profile. The size of the iris is no matter of choice."""
    width, height = records["shape"]
    is_record = records["codec"] in packing.CODECS
    facts = {
        "kind": records["kind"],
        "format": "jpeg 2000" if is_record else f"a bare {records['codec']} file",
    }
    facts |= {"lossless": records["codec"] == packing.LOSSLESS, "width": width, "height": height}
    return profile.reasons(**facts, bytes=records["least"]) or profile.reasons(bytes=records["most"])


def _check_choice(sizes: pl.DataFrame, question: Question, refused: dict[str, list[str]]) -> None:
    if (of_kind := sizes.filter(pl.col("ruled_out").ne_missing("kind"))).is_empty():
        raise InputError(f"No {question.kind} images were tested. For that, {IN_A_GRID.format('kinds')}")
    if question.profile and of_kind.filter(_ALLOWED).is_empty():
        name = question.profile.name
        if question.profile.lossless:
            raise InputError(
                f"{name} demands lossless records, so there is no size to choose, and no loss. Make them with "
                f"`irisassets pack FOLDER --output DIR --profile {shlex.quote(name)}`."
            )
        nearest = min(of_kind.sort(-pl.col("max_bytes"))["condition"], key=lambda each: len(refused[each]))
        raise InputError(
            f"No tested size meets {name}. Under {nearest}, {' and '.join(refused[nearest])}. To test others, "
            + IN_A_GRID.format("bytes` or `kinds")
        )


def _check_baseline(
    connection: database.Connection, dataset: str, question: Question, systems: pl.DataFrame
) -> None:
    """An imported matcher may lack the scores from before compression."""
    for name in database.rows(connection, _WITHOUT_BASELINE)["segmenter"]:
        if systems.is_empty() or name in (question.segmenter, question.extractor):
            raise InputError(
                f"{name} has no scores for the uncompressed images of {dataset}, so there is nothing to compare with. "
                "Import those too: they are the rows of pairs.csv in which both files are in the folder none."
            )


def _check_names(systems: pl.DataFrame, dataset: str, question: Question) -> None:
    if systems.is_empty():
        raise InputError(
            f"No compressed images of {dataset} were matched. That takes a grid with codecs, segmenters and "
            "extractors, such as `storage`, and at least two eyes, one of them with two images."
        )
    for column, name in (("segmenter", question.segmenter), ("extractor", question.extractor)):
        known = sorted(set(systems[column]))
        if name is not None and name not in known:
            raise InputError(
                f"The compressed images of {dataset} were not matched with the {column} {name!r}. "
                f"Choose from: {', '.join(known)}."
            )
        systems = systems if name is None else systems.filter(pl.col(column) == name)
    if (systems["standing"] == "chance").all():
        names = ", ".join("/".join(dict.fromkeys(each)) for each in systems["segmenter", "extractor"].rows())
        raise InputError(
            f"What matched the compressed images of {dataset} ({names}) is no better than chance, even before "
            "compression: the equal error rate, or its interval, reaches one half. Check the labels and the images, "
            "or add people."
        )


def _why_not(connection: database.Connection, dataset: str) -> str:
    if database.rows(
        connection, "FROM conditions WHERE codec <> 'none' AND mean_bytes IS NOT NULL"
    ).is_empty():
        return f"No image of {dataset} could be compressed. The table variants has the reasons."
    if database.rows(connection, _DIFFERENT_PICTURES).is_empty():
        return (
            "No size can be recommended from this pilot: the images of each eye are copies of one picture, which match "
            "at any size. Capture each eye at least twice. The view problems lists the copies."
        )
    if database.rows(connection, f"FROM systems WHERE impostor_pairs < {costs.LEAST_IMPOSTORS}").is_empty():
        return f"What each size costs has not been computed yet. Run `irisassets run {dataset}`."
    return "There are too few pairs of different eyes to set a threshold. Add people, or " + IN_A_GRID.format(
        'impostors = "all"'
    )


def _fitting(sizes: pl.DataFrame, max_bytes: int) -> pl.DataFrame:
    """Of each codec and kind the least harmful size that fits, and the least harmful of those first."""
    if (fitting := sizes.filter(pl.col("max_bytes") <= max_bytes)).is_empty():
        raise InputError(
            f"No tested size fits {max_bytes:,} bytes: the smallest is {min(sizes['max_bytes']):,}. To test a smaller "
            f"one, {IN_A_GRID.format('bytes')}"
        )
    ranked = _by_harm(fitting).unique(["scenario", "codec", "kind"], keep="first", maintain_order=True)
    ranked = ranked.sort("scenario", descending=True, maintain_order=True)
    fit = pl.col("usable") & pl.col("sound") & pl.col("ruled_out").is_null()
    return ranked.with_columns(best=pl.col("scenario").is_first_distinct() & fit)


def _by_harm(sizes: pl.DataFrame) -> pl.DataFrame:
    """The least harmful first. Within the tolerance, the rise hangs on a pair or two, so the margin decides."""
    beyond = pl.max_horizontal("cautious_rise", "tolerance")
    order = (
        pl.col("ruled_out").is_not_null(),
        beyond,
        -pl.col("margin_kept"),
        -pl.col("max_bytes"),
        "condition",
    )
    return sizes.sort(order, nulls_last=True)
