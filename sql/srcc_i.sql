-- How well does each metric follow the segmentation error across the ratios of one image? (SRCC_I)
-- Saturated values rank above all others.
--
-- srcc: Mean over the images of Spearman's rank correlation, with average ranks for ties.
-- median: Median of those correlations.
-- ci_low: Lower end of the mean's 95 % interval, taking images as independent, as the paper does.
-- ci_high: Upper end of that interval.
-- images: Number of images that have a correlation.
-- left_out: Number of images that have none: a series is constant, or the metric is undefined at some ratio.
WITH quality_ranks AS (
    SELECT
        dataset, image_id, condition, codec, basis, precompression, metric,
        (rank() OVER by_quality + count(*) OVER by_quality) / 2 AS quality_rank,
        count(value) OVER (by_quality ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS ratios
    FROM metrics
    WHERE codec <> 'none' AND dataset NOT IN (FROM out_of_step)
    WINDOW by_quality AS (
        PARTITION BY dataset, codec, basis, precompression, metric, image_id
        ORDER BY if(saturated, 'infinity', value)
    )
),
per_image AS (
    SELECT
        q.dataset, q.codec, q.basis, q.precompression, segmenter, metric, truth, q.image_id,
        if(bool_and(q.ratios = e.ratios), nullif(corr(quality_rank, error_rank), 'nan'), NULL) AS srcc
    FROM quality_ranks AS q
    JOIN recompression.error_ranks AS e USING (dataset, codec, basis, image_id, condition)
    GROUP BY ALL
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
