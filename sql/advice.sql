-- Which sizes are proved safe if the threshold stays as it was set on the uncompressed images?
-- To choose a size, see recommendations.
-- A system that misses over 20 % of genuine pairs before compression gets none.
-- For another tolerance: SET VARIABLE tolerance = 0.02;
--
-- tolerance: The rise in the false non-match rate that is accepted; 0.01 unless set.
-- condition: The smallest size at which, and above which, the upper bound is within the tolerance. Null if none is.
-- mean_bytes: Mean size achieved there.
-- share_reached: Share of the files that met their target size there.
-- least_tolerance: The smallest tolerance for which this data supports any size.
-- mean_bytes_at_least_tolerance: The smallest mean size that it then supports.
-- condition_as_measured: As condition, but by the measured rise, which promises nothing for other people's eyes.
-- condition_with_kept_boundaries: The same by the measured rise when the boundaries of the original are used.
WITH judged AS (
    SELECT
        *,
        coalesce(getvariable('tolerance')::DOUBLE, 0.01) AS tolerance,
        uncompressed_frr <= 0.2 AS usable,
        usable AND needed_tolerance <= tolerance AS safe,
        (mean_target_bytes, condition) AS size
    FROM budgets
    WHERE mean_bytes IS NOT NULL
)
SELECT
    dataset, segmenter, extractor, far, scenario, codec, kind, tolerance,
    min_by(judged.condition, size) FILTER (safe) AS condition,
    min_by(mean_bytes, size) FILTER (safe) AS mean_bytes,
    min_by(share_reached, size) FILTER (safe) AS share_reached,
    min(needed_tolerance) AS least_tolerance,
    min_by(judged.mean_bytes, (needed_tolerance, size)) AS mean_bytes_at_least_tolerance,
    max(subjects) AS subjects,
    min_by(judged.condition, size) FILTER (usable AND worst_rise <= tolerance) AS condition_as_measured,
    min_by(judged.condition, size) FILTER (usable AND worst_rise_with_kept_boundaries <= tolerance)
        AS condition_with_kept_boundaries
FROM judged
GROUP BY ALL
ORDER BY dataset, segmenter, extractor, far, scenario DESC, mean_bytes, codec, kind
