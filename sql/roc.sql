-- Which false rejection rate goes with which false accept rate? Points of each system's ROC or DET curve.
--
-- threshold: Scores up to this are accepted.
-- far: False accept rate.
-- frr: False rejection rate.
SELECT
    dataset, condition, codec, kind, basis, ratio, precompression, series, segmenter, extractor, scenario, split,
    unnest(roc_threshold) AS threshold, unnest(roc_far) AS far, unnest(roc_frr) AS frr
FROM stored.eers
