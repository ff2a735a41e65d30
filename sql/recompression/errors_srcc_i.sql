-- Does one image's relative error follow its absolute error across ratios? (SRCC_I)
--
-- truth: What the absolute error is measured against: visible or ring.
-- srcc: Mean over the images of Spearman's rank correlation, with average ranks for ties.
-- median: Median of those correlations.
-- ci_low: Lower end of the mean's 95 % interval, taking images as independent, as the paper does.
-- ci_high: Upper end of that interval.
-- images: Number of images that have a correlation.
-- left_out: Number of images that have none, because a series is constant.
-- ratios: Number of ratios or sizes at which the segmenter was measured.
-- mean_bytes: Mean size achieved there.
-- share_reached: Share of the files that met their target size there.
WITH per_image AS (
    -- The ranks are centred, so their cosine is their correlation.
    SELECT
        dataset, codec, series, segmenter, a.truth, a.sizes,
        CASE WHEN a.varies AND r.varies THEN list_cosine_similarity(a.ranks, r.ranks) END AS srcc
    FROM recompression.error_ranks AS a
    JOIN recompression.error_ranks AS r USING (dataset, image_id, codec, series, segmenter)
    WHERE a.truth <> 'relative' AND r.truth = 'relative'
),
averaged AS (
    SELECT
        dataset, codec, series, segmenter, truth,
        avg(srcc) AS mean, median(srcc) AS median, 1.96 * stddev_samp(srcc) / sqrt(count(srcc)) AS margin,
        count(srcc) AS images, count(*) - count(srcc) AS left_out, first(sizes) AS sizes
    FROM per_image
    GROUP BY ALL
)
SELECT
    dataset, codec, basis, precompression, series, segmenter, truth,
    mean AS srcc, median, mean - margin AS ci_low, mean + margin AS ci_high,
    a.images, left_out, count(*) AS ratios, avg(mean_bytes) AS mean_bytes, avg(share_reached) AS share_reached
FROM averaged AS a
JOIN conditions USING (dataset, codec, series)
WHERE list_contains(sizes, hash(condition))
GROUP BY ALL
