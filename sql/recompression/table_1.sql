-- Table 1 of Bergmüller et al.: do the metrics' means follow CAHT's mean segmentation error under JPEG? (SRCC_A)
-- It has the metrics that compare with the original, and the truths relative and visible.
WITH correlations AS (
    SELECT * EXCLUDE (codec, segmenter, saturated)
    FROM srcc_a
    WHERE codec = 'jpg' AND segmenter = 'caht' AND truth <> 'ring' AND metric IN ('psnr', 'msssim', 'nqm', 'vsnr', 'rfsim')
),
layout AS (
    SELECT dataset, basis, truth, metric, [major, minor] AS place
    FROM recompression.bases
    CROSS JOIN unnest(['relative', 'visible']) WITH ORDINALITY AS _truths(truth, major)
    CROSS JOIN unnest(['psnr', 'msssim', 'nqm', 'vsnr', 'rfsim']) WITH ORDINALITY AS _metrics(metric, minor)
)
-- include _pivot.sql
