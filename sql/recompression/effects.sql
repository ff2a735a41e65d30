-- What does JPEG pre-compression change at the same target size, and does an uncompressed reference help?
--
-- comparison: recompressed - single, or CUC - CCC.
-- baseline_mean_bytes: Mean size achieved in the baseline. Where mean_bytes is lower, that may explain the difference.
-- baseline_share_reached: Share of the baseline's files that met their target size.
SELECT
    c.dataset, comparison, measure, c.condition, c.codec, c.basis, c.ratio, c.precompression, c.series,
    segmenter, extractor, scenario, truth,
    value, baseline_value, difference, ci_low, ci_high, p_adjusted, significant, paper_bound, exceeds_paper_bound,
    own.mean_bytes, baseline.mean_bytes AS baseline_mean_bytes,
    own.share_reached, baseline.share_reached AS baseline_share_reached
FROM contrasts AS c
JOIN conditions AS own USING (dataset, condition)
JOIN conditions AS baseline ON (baseline.dataset, baseline.condition) = (c.dataset, c.baseline_condition)
WHERE comparison IN ('recompressed - single', 'CUC - CCC') AND c.kind = 'whole'
