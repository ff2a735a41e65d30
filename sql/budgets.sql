-- How many more false non-matches does each codec and size cause, at a threshold fixed before compression?
-- Read far_change too: that threshold lets more impostors in. The table costs keeps the false match rate instead.
--
-- rise_with_kept_boundaries: The rise when the boundaries of the original are used, which is the harm from lost texture alone.
-- needed_tolerance: The greatest upper bound at this size or any larger one.
-- worst_rise, worst_rise_with_kept_boundaries: The greatest such rise at this size or any larger one.
WITH rises AS (
    FROM rejections JOIN segmenters USING (dataset, segmenter)
)
SELECT
    r.dataset, r.segmenter, r.extractor, r.far, r.scenario, r.codec, r.kind, r.condition, r.ratio,
    mean_target_bytes, mean_bytes, share_reached,
    r.uncompressed_frr, r.rise, r.upper_bound, kept.rise AS rise_with_kept_boundaries, r.far_change,
    r.subjects_changed, r.subjects,
    max(r.upper_bound) OVER larger AS needed_tolerance,
    max(r.rise) OVER larger AS worst_rise,
    CASE WHEN kept.rise IS NOT NULL THEN max(kept.rise) OVER larger END AS worst_rise_with_kept_boundaries
FROM rises AS r
JOIN conditions USING (dataset, condition)
LEFT JOIN rises AS kept
    ON (kept.dataset, kept.condition, kept.keeps, kept.extractor, kept.scenario, kept.far)
    = (r.dataset, r.condition, r.segmenter, r.extractor, r.scenario, r.far)
WHERE r.role <> 'kept'
-- Not by series: a codec's sizes are comparable, whether a ratio or a number of bytes set them.
WINDOW larger AS (
    PARTITION BY r.dataset, r.segmenter, r.extractor, r.far, r.scenario, r.codec, r.kind ORDER BY mean_target_bytes DESC
)
ORDER BY r.dataset, r.segmenter, r.extractor, r.far, r.scenario DESC, r.codec, r.kind, mean_target_bytes DESC, r.condition
