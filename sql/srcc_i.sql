-- How well does each metric follow the segmentation error across the ratios of one image? (SRCC_I)
-- Saturated values rank above all others.
--
-- srcc: Mean over the images of Spearman's rank correlation, with average ranks for ties.
-- median: Median of those correlations.
-- ci_low: Lower end of the mean's 95 % interval, taking images as independent, as the paper does.
-- ci_high: Upper end of that interval.
-- images: Number of images that have a correlation.
-- left_out: Number of images that have none: a series is constant, or the metric is undefined at some ratio.
WITH per_image AS (
    -- The ranks are centred, so their cosine is their correlation.
    SELECT
        q.dataset, q.codec, q.basis, q.precompression, segmenter, metric, truth,
        nullif(list_cosine_similarity(q.ranks, e.ranks), 'nan') AS srcc
    FROM recompression.metric_ranks AS q
    JOIN recompression.error_ranks AS e
        ON (q.dataset, q.image_id, q.codec, q.basis) = (e.dataset, e.image_id, e.codec, e.basis)
        AND q.precompression IS NOT DISTINCT FROM e.precompression
    WHERE q.dataset NOT IN (FROM out_of_step)
),
averaged AS (
    SELECT
        dataset, codec, basis, precompression, segmenter, metric, truth,
        avg(srcc) AS mean, median(srcc) AS median, 1.96 * stddev_samp(srcc) / sqrt(count(srcc)) AS margin,
        count(srcc) AS images, count(*) - count(srcc) AS left_out
    FROM per_image
    GROUP BY ALL
)
SELECT
    a.dataset, a.codec, a.basis, a.precompression, segmenter, metric, truth,
    mean AS srcc, median, mean - margin AS ci_low, mean + margin AS ci_high,
    images, left_out, ratios, mean_bytes, share_reached
FROM averaged AS a
JOIN recompression.series AS s
    ON (a.dataset, a.codec, a.basis) = (s.dataset, s.codec, s.basis)
    AND a.precompression IS NOT DISTINCT FROM s.precompression
