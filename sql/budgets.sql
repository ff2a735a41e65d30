-- How many more false rejections does each codec and size cause, at a threshold fixed before compression?
--
-- rise_with_kept_boundaries: The rise when the boundaries of the original are used: the lost texture alone.
-- needed_tolerance: The greatest upper bound at this size or any larger one.
SELECT
    r.dataset, r.segmenter, r.extractor, r.far, r.scenario, r.codec, r.condition, r.ratio,
    mean_target_bytes, mean_bytes, share_reached,
    r.uncompressed_frr, r.rise, r.upper_bound, kept.rise AS rise_with_kept_boundaries, r.far_change,
    r.subjects_changed, r.subjects,
    max(r.upper_bound) OVER (
        PARTITION BY r.dataset, r.segmenter, r.extractor, r.far, r.scenario, r.codec ORDER BY mean_target_bytes DESC
    ) AS needed_tolerance
FROM rejections AS r
JOIN conditions USING (dataset, condition)
LEFT JOIN rejections AS kept
    ON (kept.dataset, kept.condition, kept.segmenter, kept.extractor, kept.scenario, kept.far)
    = (r.dataset, r.condition, r.segmenter || '@original', r.extractor, r.scenario, r.far)
WHERE NOT contains(r.segmenter, '@')
ORDER BY r.dataset, r.segmenter, r.extractor, r.far, r.scenario DESC, r.codec, mean_target_bytes DESC
