-- How well does each quality metric's mean follow the mean segmentation error across ratios? (SRCC_A)
-- A ratio at which every image is saturated (too little distorted for the metric's scale) ranks above all others.
-- The metric's means are over all images, also where only some have ground truth.
--
-- srcc: Spearman's rank correlation, with average ranks for ties. Null where a series is constant.
-- ratios: Number of ratios or sizes in the series.
-- images: Number of images behind each mean error.
-- saturated: Number of saturated values, which are not in the metric's means.
WITH means AS (
    SELECT
        m.dataset, m.codec, m.basis, m.precompression, m.series, e.segmenter, m.metric, e.truth,
        coalesce(m.mean_value, 'infinity') AS quality, e.mean_e1, e.images, m.saturated, m.mean_bytes, m.share_reached
    FROM recompression.metric_series AS m
    JOIN recompression.error_series AS e USING (dataset, condition)
    WHERE m.codec <> 'none' AND m.averaged + m.saturated > 0
),
ranked AS (
    -- The first and the last place of a tie, averaged.
    SELECT
        *,
        (rank() OVER by_quality + count(*) OVER by_quality) / 2 AS quality_rank,
        (rank() OVER by_error + count(*) OVER by_error) / 2 AS error_rank
    FROM means
    WINDOW
        by_quality AS (PARTITION BY dataset, codec, series, segmenter, metric, truth ORDER BY quality),
        by_error AS (PARTITION BY dataset, codec, series, segmenter, metric, truth ORDER BY mean_e1)
)
SELECT
    dataset, codec, basis, precompression, series, segmenter, metric, truth,
    nullif(corr(quality_rank, error_rank), 'nan') AS srcc,
    count(*) AS ratios,
    min(images) AS images,
    sum(saturated)::BIGINT AS saturated,
    avg(mean_bytes) AS mean_bytes,
    avg(share_reached) AS share_reached
FROM ranked
GROUP BY ALL
