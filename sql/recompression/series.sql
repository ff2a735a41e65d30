-- Which sizes did each series of ratios achieve?
--
-- ratios: Number of ratios or sizes in the series.
SELECT
    dataset, codec, basis, precompression, series,
    count(*) AS ratios, avg(mean_bytes) AS mean_bytes, avg(share_reached) AS share_reached
FROM conditions
WHERE codec <> 'none' AND kind = 'whole'
GROUP BY ALL
