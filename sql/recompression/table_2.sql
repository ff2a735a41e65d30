-- Table 2: SRCC_I of the full-reference metrics with CAHT's relative and absolute (visible) error under JPEG.
--
-- single: The correlation under single compression.
-- rec_70, rec_75, rec_80, rec_100: The correlation after JPEG pre-compression at this quality.
WITH cells AS (
    FROM srcc_i
    WHERE codec = 'jpg' AND segmenter = 'caht' AND truth <> 'ring' AND metric IN ('psnr', 'msssim', 'nqm', 'vsnr', 'rfsim')
)
SELECT
    dataset, basis, truth, metric,
    max(srcc) FILTER (precompression IS NULL) AS single,
    max(srcc) FILTER (precompression = 70) AS rec_70,
    max(srcc) FILTER (precompression = 75) AS rec_75,
    max(srcc) FILTER (precompression = 80) AS rec_80,
    max(srcc) FILTER (precompression = 100) AS rec_100,
    min(images) AS images,
    avg(mean_bytes) AS mean_bytes,
    avg(share_reached) AS share_reached
FROM recompression.bases
CROSS JOIN unnest(['relative', 'visible']) AS _truths(truth)
CROSS JOIN unnest(['psnr', 'msssim', 'nqm', 'vsnr', 'rfsim']) WITH ORDINALITY AS _metrics(metric, place)
LEFT JOIN cells USING (dataset, basis, truth, metric)
GROUP BY dataset, basis, truth, metric, place
ORDER BY dataset, basis, truth, place
