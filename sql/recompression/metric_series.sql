-- How does each metric's mean change with the ratio? (Figures 3 to 7 of Bergmüller et al.)
--
-- mean_value: Mean of the values that are defined and on the metric's scale.
-- averaged: Number of images in that mean.
-- saturated: Number of images whose distortion is too small for the scale. They are not in the mean.
-- undefined: Number of images with no value.
WITH means AS (
    SELECT
        dataset, condition, metric,
        -- Rounded, so that the order of summation cannot break a tie between equal sets of files.
        round(avg(value) FILTER (NOT saturated), 10) AS mean_value,
        count(value) FILTER (NOT saturated) AS averaged,
        count(*) FILTER (saturated) AS saturated,
        count(*) FILTER (value IS NULL) AS undefined
    FROM metrics
    WHERE kind = 'whole'
    GROUP BY ALL
)
SELECT
    dataset, condition, codec, basis, ratio, precompression, series, metric,
    mean_value, averaged, saturated, undefined, mean_bytes, share_reached
FROM means
JOIN conditions USING (dataset, condition)
