"""A recommended file size in plain words, for the command `advise` and for the report."""

import shlex

import polars as pl

from irisassets import packing
from irisassets.evaluation import IMPOSTOR_CAP
from irisassets.records import profiles
from irisassets.render import ranking, wording
from irisassets.render.wording import percent, points
from irisassets.results.advice import IN_A_GRID, Advice, against
from irisassets.study.conditions import UNCOMPRESSED
from irisassets.tables.mapping import Row

# The benchmark that warrants the rule has pilots of 25 people or more, at a tolerance of 1 point. A tighter tolerance
# takes more people in proportion, and any tolerance must amount to a few genuine pairs.
SMALLEST_PILOT, AT_TOLERANCE, LEAST_PAIRS = 25, 0.01, 3
RUNNERS_UP = 2
COMPRESSED = pl.col("scenario").replace({"CUC": "one side", "CCC": "both sides"}).alias("compressed")
KEY = (
    "One side: a compressed image meets an uncompressed one, be it a card's reference or a probe in a message. Both "
    "sides: all images are compressed. The FNMR is that of the matcher that needs the most. The cautious rise, which "
    "decides, is the one to plan for with any of them. Each person counts equally in these rates."
)
_AGAINST = {"CUC": "against uncompressed images", "CCC": "with both sides compressed"}
_PADDING = (
    "Crops of these frames need black padding, which misleads some matchers and none of ours. So they are recommended "
    "only once your own matcher has scored them."
)


def sentence(advice: Advice) -> str:
    """The answer in one short sentence, and then its figures."""
    size, question = advice.size, advice.question
    system, rate = _name(size), f"at a false match rate (FMR) of {wording.rate(size['fmr'])}"
    if not size["sound"]:
        return (
            "No size can be recommended until the labels are mended. Some subjects match like one person, and in a "
            "pilot this small they decide the threshold. The report lists them, with the setting that merges them."
        )
    if not size["usable"]:
        return (
            f"No size can be recommended, because {system} is too poor even without compression. Its false non-match "
            f"rate (FNMR) is {percent(size['fnmr_before'])} {rate}."
        )
    if advice.best(advice.scenario):
        opening = "Use" if question.max_bytes is None else f"To fit {question.max_bytes:,} bytes, use"
        lead = f"{opening} {files(size)}."
    elif size["ruled_out"] and (size["holds"] or question.max_bytes):
        return f"No size can be recommended. {_PADDING}"
    else:
        lead = f"No tested size is likely to cost under {points(question.tolerance)}, not even {files(size)}."
    judges = len(size["panel"])
    who = (
        f"the most demanding of {judges} matchers, {system}"
        if judges > 1
        else f"{system}, the only matcher asked"
    )
    before, after = percent(size["fnmr_before"]), percent(size["fnmr"])
    change = f"went from {before} to {after}" if before != after else f"stayed at {after}"
    return (
        f"{lead} With {who}, the false non-match rate (FNMR) {change}, {_AGAINST[advice.scenario]} and {rate}. "
        f"{_outlook(size)}"
    )


def files(size: Row) -> str:
    form = "records" if size["codec"] in packing.CODECS else "files"
    form = f"{size['codec']} {form}" if form == "records" else f"{wording.codec(size['codec'])} {form}"
    kind = "whole images" if size["kind"] == "whole" else f"{size['kind']} irises"
    return f"{kind} in {form} of {size['max_bytes']:,} bytes"


def _name(row: Row) -> str:
    return wording.system(row["segmenter"], row["extractor"])


def _outlook(size: Row) -> str:
    """How sure it is that the same holds for other people."""
    people, tolerance = wording.count(size["subjects"], "person"), points(size["tolerance"])
    if size["cautious_rise"] > size["tolerance"]:
        return f"Judging by {people}, you should plan for a rise of {100 * size['cautious_rise']:.2f} points."
    if size["upper_bound"] <= size["tolerance"]:
        return f"{people} are enough to prove a rise of under {tolerance}."
    too_few_people = size["subjects"] < SMALLEST_PILOT * max(1, AT_TOLERANCE / size["tolerance"])
    if too_few_people or size["genuine_pairs"] * size["tolerance"] < LEAST_PAIRS:
        return f"A pilot of {people} is small for a tolerance of {tolerance}, so take that as a first guide."
    return f"With {people} tested, you can be fairly sure that it rises by under {tolerance} for others too."


def options(advice: Advice) -> pl.DataFrame:
    """For each scenario the best size, and its runners-up with why they lost. Or else the least harmful size."""
    parts, is_larger = [], pl.col("max_bytes") > pl.first("max_bytes")
    by_size = advice.question.max_bytes is None
    for scenario in advice.choices["scenario"].unique(maintain_order=True):
        ranked = advice.ranking.filter(scenario=scenario).head(1 + RUNNERS_UP)
        verdict = pl.coalesce(
            pl.when("best").then(pl.lit("use")),
            pl.when(ruled_out="padding").then(pl.lit("needs padding")),
            pl.when(is_larger, by_size).then(pl.lit("larger")),
            pl.when(pl.col("kind") != pl.first("kind"), by_size).then(pl.lit("cuts more")),
            pl.when(pl.col("cautious_rise") > pl.max_horizontal(pl.first("cautious_rise"), "tolerance")).then(
                pl.lit("costs more")
            ),
            pl.when(pl.col("margin_kept") < pl.first("margin_kept")).then(pl.lit("less margin")),
            pl.lit("as good"),
        )
        if ranked.is_empty():
            ranked, verdict = advice.least_harmful(scenario), pl.lit("none will do")
        figures = ("fnmr_before", "fnmr", "cautious_rise", "margin_kept", "upper_bound")
        parts.append(
            ranked.select(COMPRESSED, verdict.alias("verdict"), "max_bytes", "kind", "codec", *figures)
        )
    return pl.concat(parts)


def remarks(advice: Advice) -> list[str]:
    """What qualifies the sentence, the most pressing first."""
    said = [_flaws(advice), _other_fmr(advice)]
    if not advice.size["usable"]:
        said.append(
            "A rise says little about a system that already misses so many. Check the labels and the images, or ask "
            "about another system or a higher FMR."
        )
    elif best := advice.best(advice.scenario):
        steps = (
            _over_tolerance,
            _noise,
            _directions,
            _profiles,
            _padding,
            _smallest,
            _proof,
            _one_to_many,
            _packing,
        )
        said += [step(advice, best) for step in steps]
    return [remark for remark in said if remark]


def _flaws(advice: Advice) -> str | None:
    if not advice.flaws:
        return None
    return f"The pilot has flaws: {wording.listed(advice.flaws)}. The report explains them, under The data."


def _directions(advice: Advice, best: Row) -> str | None:
    if best["scenario"] == "CCC" or best["both_directions"]:
        return None
    return (
        "Not every matcher was tried both with a card's compressed reference and with a compressed probe. The grid "
        "`storage` has both, and so has its export."
    )


def _profiles(advice: Advice, best: Row) -> str | None:
    if advice.question.profile:
        enough = advice.sizes.filter("holds", **{name: best[name] for name in ("scenario", "codec", "kind")})
        if advice.question.max_bytes is None and (least := min(enough["max_bytes"])) < best["max_bytes"]:
            return f"The profile decides that size, since {least:,} bytes would do for the matchers."
        return None
    broken = broken_profiles(advice)
    return f"Such files break {broken}. To keep to one, use `advise --profile`." if broken else None


def broken_profiles(advice: Advice) -> str:
    """The known profiles that the size breaks, each with its first reason."""
    records = advice.records[advice.size["condition"]]
    reasons = {name: against(profile, records) for name, profile in profiles.BUILT_IN.items()}
    return " and ".join(f"{name} ({found[0]})" for name, found in reasons.items() if found)


def _padding(advice: Advice, best: Row) -> str | None:
    shown = advice.ranking.filter(pl.int_range(pl.len()).over("scenario") <= RUNNERS_UP)
    return _PADDING if "padding" in shown["ruled_out"] else None


def _packing(advice: Advice, best: Row) -> str | None:
    if best["codec"] not in packing.CODECS:
        return None
    profile = f" --profile {shlex.quote(advice.question.profile.name)}" if advice.question.profile else ""
    options = f"--bytes {best['max_bytes']} --kind {best['kind']} --codec {best['codec']}{profile}"
    return f"To make such records: `irisassets pack FOLDER --output DIR {options}`"


def _other_fmr(advice: Advice) -> str | None:
    asked, used, pairs = advice.question.fmr, advice.size["fmr"], advice.size["impostor_pairs"]
    if used == asked:
        return None
    needed = advice.pairs_for_fmr
    compare_all = "To compare all pairs, " + IN_A_GRID.format('impostors = "all"')
    if needed > IMPOSTOR_CAP:
        remedy = f"and irisassets compares at most {IMPOSTOR_CAP:,}."
    elif needed <= advice.possible_impostors:
        remedy = f"which these images have. {compare_all}"
    else:
        remedy = f"or about {advice.people_for_fmr:,} people. {compare_all}"
    return (
        f"An FMR of {wording.rate(asked)} is beyond these {pairs:,} pairs of different eyes, and {wording.rate(used)} "
        f"is the nearest that they support. It would take at least {needed:,} pairs, {remedy}"
    )


def _over_tolerance(advice: Advice, best: Row) -> str | None:
    if best["cautious_rise"] <= advice.question.tolerance:
        return None
    return f"That is more than the tolerance of {points(advice.question.tolerance)}."


def _noise(advice: Advice, best: Row) -> str | None:
    if not best["cautious_rise"] <= advice.question.tolerance < best["rise"]:
        return None
    return (
        f"The measured rise is over the tolerance, but by no more than chance: {_name(best)} has pairs close to its "
        "threshold even without compression, which any change to their images may tip either way."
    )


def _smallest(advice: Advice, best: Row) -> str | None:
    alike = advice.sizes.filter(**{name: best[name] for name in ("scenario", "codec", "kind")})
    if advice.question.max_bytes is None and best["max_bytes"] == alike["max_bytes"].min():
        return "No smaller size of this kind was tested."
    return None


def _proof(advice: Advice, best: Row) -> str:
    said = f"What the data proves, with 95 % confidence, is a rise of under {100 * best['upper_bound']:.2f} points"
    if best["subjects"] >= advice.people_for_proof:
        return f"{said}."
    return f"{said}; proving {points(advice.question.tolerance)} takes at least {advice.people_for_proof:,} people."


def searches(advice: Advice) -> pl.DataFrame:
    """One-to-many search without compression, and then with the size that the sentence names. Empty if not run."""
    best = advice.best(advice.scenario) or {"condition": None}
    scenarios = ["CCC"] if advice.scenario == "CCC" else ["CUC", "CARD"]
    after = advice.searches.filter(
        pl.col("condition").eq_missing(best["condition"]), pl.col("scenario").is_in(scenarios)
    ).sort("rank_1", -pl.col("fnir_at_fpir_1e2"), "scenario")
    return pl.concat([advice.searches.filter(condition=UNCOMPRESSED), after]) if len(after) else after


def _one_to_many(advice: Advice, best: Row) -> str:
    if (rows := searches(advice)).is_empty():
        if advice.question.of_one_system and best["segmenter"] == best["extractor"]:
            return "One-to-many search is not measured for imported scores."
        return f"One-to-many search was not tested. For that, {IN_A_GRID.format('identification = true')}"
    before, worst, *others = rows.iter_rows(named=True)
    sample = ", a sample" if worst["sampled"] else ""
    said = (
        f"In {worst['searches']:,} searches of a gallery of {worst['gallery']:,} eyes{sample}, {_name(worst)} ranks "
        f"the right eye first in {percent(worst['rank_1'])} ({percent(before['rank_1'])} uncompressed)"
    )
    if worst["fnir_at_fpir_1e2"] is not None:
        said += (
            f", and misses it in {percent(max(rows[1:]['fnir_at_fpir_1e2']))} ({percent(before['fnir_at_fpir_1e2'])}) "
            "when 1 % of strangers may match someone"
        )
    worse = " That is for the worse of a compressed gallery and compressed probes." if others else ""
    return f"{said}.{worse} A larger gallery has more errors."


def about_the_system(advice: Advice) -> str:
    """Whom the size was tested with, and whom not."""
    size = advice.size
    if advice.question.of_one_system or len(advice.systems) == 1:
        return f"This holds for {_name(size)} alone{_standing(advice)} It says nothing of any other matcher."
    said = f"The panel is {wording.listed(size['panel'])}."
    if size["too_poor"]:
        said += f" Left out as too poor even without compression: {wording.listed(size['too_poor'])}."
    imported = advice.systems.filter(pl.col("segmenter") == pl.col("extractor"))["segmenter"]
    if owing := sorted(set(imported) - {*size["panel"], *size["too_poor"]}):
        said += f" This size has not been scored by {wording.listed(owing)}."
    elif imported.is_empty():
        said += f" To add your own matcher to it, see `irisassets export {size['dataset']} --variants`."
    return said


def _standing(advice: Advice) -> str:
    """The end of the sentence that names the one system."""
    names = ranking.in_words(advice.ranked)
    own = advice.ranked.filter(segmenter=advice.size["segmenter"], extractor=advice.size["extractor"]).row(
        0, named=True
    )
    if own["place"] > 1:
        return f", which {'ties with' if own['tied'] else 'is behind'} the most accurate system, {names[0]}."
    lead = ranking.lead(names, advice.ranked["tied"], own["subjects"])
    return f", the most accurate system. {lead}" if lead else "."
