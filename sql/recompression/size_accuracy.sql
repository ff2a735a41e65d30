-- How closely were the target sizes met? (The table under Figure 2 of Bergmüller et al.)
--
-- compression: single or recompressed.
-- mean_pct: Mean of 1 - achieved ratio / target ratio. Negative where files are smaller than their targets.
-- deviation_pct: Its standard deviation.
-- mean_absolute_pct: Mean of its absolute value.
-- files: Number of files, including those that did not reach their target.
-- mean_bytes: Mean size achieved.
-- share_reached: Share of the files that met their target size.
WITH misses AS (
    SELECT *, 100 * (1 - target_bytes / bytes) AS miss_pct FROM variants WHERE codec <> 'none' AND kind = 'whole'
)
SELECT
    dataset, basis,
    CASE WHEN precompression IS NULL THEN 'single' ELSE 'recompressed' END AS compression,
    codec, kind,
    avg(miss_pct) AS mean_pct,
    stddev_samp(miss_pct) AS deviation_pct,
    avg(abs(miss_pct)) AS mean_absolute_pct,
    count(*) AS files,
    avg(bytes) AS mean_bytes,
    avg(reached::INT) AS share_reached
FROM misses
GROUP BY ALL
ORDER BY dataset, basis, compression DESC, codec
