-- How well does each quality metric follow the segmentation error across the ratios of one image? (SRCC_I)
-- Saturated values rank above all others.
--
-- srcc: Mean over the images of Spearman's rank correlation, with average ranks for ties.
-- median: Median of those correlations.
-- ci_low: Lower end of the mean's 95 % interval, taking images as independent, as the paper does.
-- ci_high: Upper end of that interval.
-- images: Number of images that have a correlation.
-- left_out: Number of images that have none: a series is constant, or the metric is undefined at some ratio.
-- ratios: Number of ratios or sizes at which both were measured.
-- mean_bytes: Mean size achieved there.
-- share_reached: Share of the files that met their target size there.
WITH qualities AS (
-- include recompression/_metric_ranks.sql
),
errors AS (
-- include recompression/_error_ranks.sql
),
paired AS (
    SELECT
        dataset, codec, series, segmenter, metric, truth, q.varies AND e.varies AS varies,
        q.sizes AS quality_sizes, e.sizes AS error_sizes, q.in_any_order = e.in_any_order AS alike,
        -- Both sides' ranks at the sizes that they share, in one order. Rows are nearly always read in the same one.
        CASE WHEN alike THEN q.ranks ELSE list_where(q.ranks, [list_contains(e.sizes, s) FOR s IN q.sizes]) END AS x,
        CASE
            WHEN q.in_order = e.in_order THEN e.ranks
            ELSE [e.ranks[list_position(e.sizes, s)] FOR s IN q.sizes IF list_contains(e.sizes, s)]
        END AS y
    FROM (SELECT *, hash(sizes) AS in_order, list_bit_xor(sizes) AS in_any_order FROM qualities) AS q
    JOIN (SELECT *, hash(sizes) AS in_order, list_bit_xor(sizes) AS in_any_order FROM errors) AS e
        USING (dataset, image_id, codec, series)
),
per_image AS (
    -- The ranks are centred, so their cosine is their correlation.
    SELECT
        *,
        CASE
            WHEN varies AND alike THEN list_cosine_similarity(x, y)
            -- With several grids, a metric and a segmenter may share only some sizes. Those are ranked anew.
            WHEN varies AND list_unique(x) > 1 AND list_unique(y) > 1 THEN list_cosine_similarity(
                [list_sum([sign(a - b)::DOUBLE FOR b IN x]) FOR a IN x],
                [list_sum([sign(a - b)::DOUBLE FOR b IN y]) FOR a IN y]
            )
        END AS srcc
    FROM paired
),
averaged AS (
    SELECT
        dataset, codec, series, segmenter, metric, truth,
        avg(srcc) AS mean, median(srcc) AS median, 1.96 * stddev_samp(srcc) / sqrt(count(srcc)) AS margin,
        count(srcc) AS images, count(*) - count(srcc) AS left_out,
        list_intersect(first(quality_sizes), first(error_sizes)) AS sizes
    FROM per_image
    GROUP BY ALL
)
SELECT
    dataset, codec, basis, precompression, series, segmenter, metric, truth,
    mean AS srcc, median, mean - margin AS ci_low, mean + margin AS ci_high, a.images, left_out,
    count(*) AS ratios, avg(mean_bytes) AS mean_bytes, avg(share_reached) AS share_reached
FROM averaged AS a
JOIN conditions USING (dataset, codec, series)
WHERE list_contains(sizes, hash(condition))
GROUP BY ALL
