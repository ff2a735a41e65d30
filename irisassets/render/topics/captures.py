"""Which captures are poor, and whether refusing such captures would spare errors."""

import polars as pl

from irisassets.evaluation.discard import AREA_UP_TO, FMR, STARTING_ERROR
from irisassets.render import wording
from irisassets.render.charts import Axis, Chart, points
from irisassets.render.text_table import TextTable
from irisassets.render.topics import Exhibit
from irisassets.render.wording import count, percent
from irisassets.results.results import Results
from irisassets.tables.mapping import Row
from irisassets.tables.rates.discards import PREDICTORS

TITLE, QUESTION = "Captures", "Would refusing poor captures spare errors?"
ADVISED = 0.1  # the finding tells what discarding up to this share of the genuine pairs buys
SHARES = (0.02, 0.05, ADVISED, AREA_UP_TO)
MOST_CURVES = 4
MOST_NAMED = 10

_WORDS = pl.col("measure").str.replace_all("_", " ")


def finding(results: Results) -> list[str]:
    """The short answer and then paragraphs, on the most accurate system."""
    if results["iris_quality"].is_empty():
        return []
    if (areas := _areas(results)).is_empty():
        return [_poor(results)]
    best = areas.row(0, named=True)
    name = best["measure"].replace("_", " ")
    if best["predicts"] is None:
        return [
            "Too few people had errors to tell which measure of a capture predicts them.",
            f"That is for {_system(areas)}. Add people, or images of each eye.",
            _poor(results),
        ]
    area = (
        f"Its partial area for {_system(areas)} is {best['partial_area']:.3f}, with a 95 % interval of "
        f"{best['ci_low']:.3f} to {best['ci_high']:.3f}. That area is zero for a measure that puts all errors "
        "first, and one for a measure that is no better than chance."
    )
    if not best["predicts"]:
        return [
            "No measure of a capture is shown to predict errors by more than chance.",
            f"The closest is {name}. {area} Of so many measures, the best can look this good by luck, so this "
            "data cannot justify a stricter limit. More people might.",
            _poor(results),
        ]
    meaning = PREDICTORS[best["measure"]].meaning
    return [
        f"Yes: the measure that best predicts errors is {name}, and that is more than chance.",
        f"It is {meaning[0].lower()}{meaning[1:]}. {area}",
        _gain(results, best),
        _poor(results),
    ]


def exhibits(results: Results) -> list[Exhibit]:
    if results["iris_quality"].is_empty():
        return []
    areas = _areas(results)
    shown: list[Exhibit] = [_measures(results, areas)]
    if len(areas) and areas["predicts"][0] is not None:
        shown = [_curves(results, areas), *shown, _limits(results, areas)]
    return [*shown, *_poorest(results)]


def _areas(results: Results) -> pl.DataFrame:
    """The most accurate system's rows of `discards`. The best measure that beats chance comes first."""
    rows = results["discards"].join(results["systems"].head(1), on=["segmenter", "extractor"], how="semi")
    return rows.sort("predicts", "partial_area", "measure", descending=[True, False, False])


def _system(areas: pl.DataFrame) -> str:
    return wording.system(areas["segmenter"][0], areas["extractor"][0])


def _steps(results: Results, area: Row) -> pl.DataFrame:
    """One curve, from its start."""
    key = {name: area[name] for name in ("measure", "segmenter", "extractor")}
    return results["discard_curves"].filter(**key).sort("discarded")


def _poor(results: Results) -> str:
    if poor := results["doubtful_images"]["reason"].count():
        return f"Of {count(len(results['images']), 'capture')}, {poor:,} stood out as poor."
    return "No capture stands out from the others as poor."


def _gain(results: Results, area: Row) -> str:
    steps = _steps(results, area)
    step = steps.filter(pl.col("discarded") <= ADVISED).row(-1, named=True)
    if step["fnmr"] >= area["starting_fnmr"]:
        return "A limit on it would have to refuse very many captures before it spared any errors."
    name, ideal = area["measure"].replace("_", " "), PREDICTORS[area["measure"]].ideal
    beyond = "under {:.3f}" if ideal is None else f"more than {{:.3f}} away from {ideal:g}"
    said = (
        f"Refusing captures with {name} {beyond.format(step['capture_limit'])} would mean taking "
        f"{percent(step['images_discarded'])} of them again. Among the rest, the share of genuine pairs that fail to "
        f"match (the false non-match rate, FNMR) is {percent(step['fnmr'])} and not {percent(area['starting_fnmr'])}."
    )
    if area["starting_fnmr"] <= STARTING_ERROR and area["fmr"] <= FMR:
        said += " That is at a threshold made strict to have errors to study, so expect fewer of both in use."
    return said


def _curves(results: Results, areas: pl.DataFrame) -> Chart:
    best = areas.head(MOST_CURVES).iter_rows(named=True)
    # Each step is drawn to where the next begins.
    ends = pl.col("discarded").shift(-1).fill_null(AREA_UP_TO)
    corners = pl.concat(
        _steps(results, area)
        .filter(pl.col("discarded") < AREA_UP_TO)
        .with_columns(discarded=pl.concat_list("discarded", ends))
        .explode("discarded")
        for area in best
    )
    panel = pl.lit(_system(areas))
    x, y = 100 * pl.col("discarded"), 100 * pl.col("fnmr")
    lines = points(corners, panel=panel, series=_WORDS, style=pl.lit("line"), x=x, y=y)
    chance = lines.head(1).with_columns(series=pl.lit("discarding at random"), style=pl.lit("guide"))
    return Chart(
        "discard_curves",
        "Errors left as the poorest captures are discarded",
        "The false non-match rate (FNMR) for the best measures. A pair is as poor as the poorer of its images. The "
        f"threshold stays fixed. With nothing discarded, its FNMR is {percent(areas['starting_fnmr'][0])} and its "
        f"false match rate (FMR) {percent(areas['fmr'][0])}.",
        Axis("Genuine pairs discarded, %"),
        Axis("FNMR, %", include=(0,)),
        pl.concat([lines, chance]),
    )


def _measures(results: Results, areas: pl.DataFrame) -> TextTable:
    described = pl.DataFrame(
        [(name, measure.meaning, measure.limit) for name, measure in PREDICTORS.items()],
        ["measure", "meaning", "limit"],
        orient="row",
    )
    confidences = results["locations"].select(measure=pl.lit("confidence"), value="confidence")
    seen = (
        pl.concat([results["iris_quality"], confidences], how="diagonal_relaxed")
        .group_by("measure")
        .agg(typical=pl.median("value"), passing=pl.mean("passes"))
    )
    judged = areas.select("measure", "partial_area", "ci_low", "ci_high", significant="predicts")
    rows = described.join(seen, on="measure", maintain_order="left")
    caption = "After ISO/IEC 29794-6, with the limits that it recommends, and the median and the share passing here."
    if areas["predicts"].count():
        rows = rows.join(judged, on="measure").sort("partial_area", "measure")
        caption += (
            f" The partial area, for {_system(areas)}, is the area under a discard curve up to {100 * AREA_UP_TO:g} %: "
            '0 for a perfect measure, and 1 for chance. Every system: `irisassets sql "from discards"`'
        )
    # The meaning comes last, so that a phone shows the figures.
    rows = rows.with_columns(_WORDS).select(pl.exclude("meaning"), "meaning")
    return TextTable("Measures of a capture", caption, rows, source="discards")


def _limits(results: Results, areas: pl.DataFrame) -> TextTable:
    """Without rows unless a measure beats chance."""
    best = areas.row(0, named=True)
    steps = _steps(results, best)
    chosen = steps[sorted({steps["discarded"].search_sorted(share, "right") - 1 for share in (0, *SHARES)})]
    ideal = PREDICTORS[best["measure"]].ideal
    kept = "Least value kept" if ideal is None else f"Value kept farthest from {ideal:g}"
    rows = chosen.select(_WORDS, "capture_limit", "images_discarded", "discarded", "fnmr")
    return TextTable(
        "What a stricter capture limit would buy",
        f"For {_system(areas)}. Each row is a limit: the poorest value kept, and the captures refused by it. The "
        "measure was chosen on these same images, so others may gain a little less. "
        'Every step: `irisassets sql "from discard_curves"`',
        rows if best["predicts"] else rows.clear(),
        folded=True,
        labels={"capture_limit": kept},
    )


def _poorest(results: Results) -> list[TextTable]:
    images = results["doubtful_images"]
    if (poor := images.drop_nulls("reason")).is_empty():
        return []
    return [
        TextTable(
            "The poorest captures",
            "The worst come first. All of them: "
            '`irisassets sql "from doubtful_images where reason is not null"`',
            poor.select("image_id", "reason"),
            most=MOST_NAMED,
        ),
        TextTable(
            "How many captures are poor",
            "A poor capture has no iris that could be found, falls far short of the median in some measure, or "
            "misses a limit that nearly all others meet.",
            images.select(captures=pl.len(), poor=pl.count("reason"), without_an_iris=pl.count("failure")),
            folded=True,
        ),
    ]
