-- Which false non-match rate goes with which false match rate? Points of each system's receiver operating
-- characteristic (ROC) or detection error trade-off (DET) curve.
--
-- threshold: A score up to this is a match.
-- far: False match rate (FMR).
-- frr: False non-match rate (FNMR).
SELECT
    dataset, condition, codec, kind, basis, ratio, precompression, series, segmenter, extractor, scenario, split,
    unnest(roc_threshold) AS threshold, unnest(roc_far) AS far, unnest(roc_frr) AS frr
FROM stored.eers
