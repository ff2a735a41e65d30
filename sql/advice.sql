-- How small may each codec's files be? For another tolerance, first run: SET VARIABLE tolerance = 0.02;
--
-- tolerance: The rise in the false rejection rate that is accepted; 0.01 unless set.
-- condition: The smallest size at which, and above which, the upper bound is within the tolerance. Null if none is.
-- mean_bytes: Mean size achieved there.
-- share_reached: Share of the files that met their target size there.
-- least_tolerance: The smallest tolerance for which this data supports any size.
-- mean_bytes_at_least_tolerance: The smallest mean size that it then supports.
WITH judged AS (
    SELECT
        *,
        coalesce(getvariable('tolerance')::DOUBLE, 0.01) AS tolerance,
        needed_tolerance <= tolerance AS safe
    FROM budgets
)
SELECT
    dataset, segmenter, extractor, far, scenario, codec, tolerance,
    first(condition ORDER BY mean_target_bytes) FILTER (safe) AS condition,
    first(mean_bytes ORDER BY mean_target_bytes) FILTER (safe) AS mean_bytes,
    first(share_reached ORDER BY mean_target_bytes) FILTER (safe) AS share_reached,
    min(needed_tolerance) AS least_tolerance,
    first(mean_bytes ORDER BY needed_tolerance, mean_target_bytes) AS mean_bytes_at_least_tolerance,
    max(subjects) AS subjects
FROM judged
GROUP BY ALL
ORDER BY dataset, segmenter, extractor, far, scenario DESC, mean_bytes, codec
