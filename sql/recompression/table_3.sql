-- Table 3: SRCC_A of all metrics with WAHET's absolute (visible) error under JPEG XR.
--
-- single: The correlation under single compression.
-- rec_70, rec_75, rec_80, rec_100: The correlation after JPEG pre-compression at this quality.
WITH cells AS (
    FROM srcc_a WHERE codec = 'jxr' AND segmenter = 'wahet' AND truth = 'visible'
)
SELECT
    dataset, basis, metric,
    max(srcc) FILTER (precompression IS NULL) AS single,
    max(srcc) FILTER (precompression = 70) AS rec_70,
    max(srcc) FILTER (precompression = 75) AS rec_75,
    max(srcc) FILTER (precompression = 80) AS rec_80,
    max(srcc) FILTER (precompression = 100) AS rec_100,
    min(images) AS images,
    avg(mean_bytes) AS mean_bytes,
    avg(share_reached) AS share_reached
FROM recompression.bases
CROSS JOIN unnest(['psnr', 'msssim', 'nqm', 'vsnr', 'rfsim', 'niqe', 'brisque', 'nrpqa', 'anisotropy'])
    WITH ORDINALITY AS _metrics(metric, place)
LEFT JOIN cells USING (dataset, basis, metric)
GROUP BY dataset, basis, metric, place
ORDER BY dataset, basis, place
