-- Table 3 of Bergmüller et al.: do the metrics' means follow WAHET's mean error against the visible iris, under
-- JPEG XR? (SRCC_A)
WITH correlations AS (
    SELECT * EXCLUDE (codec, segmenter, truth, saturated)
    FROM srcc_a
    WHERE codec = 'jxr' AND segmenter = 'wahet' AND truth = 'visible'
),
layout AS (
    FROM recompression.bases
    CROSS JOIN unnest(['psnr', 'msssim', 'nqm', 'vsnr', 'rfsim', 'niqe', 'brisque', 'nrpqa', 'anisotropy'])
        WITH ORDINALITY AS _metrics(metric, place)
)
-- include _pivot.sql
