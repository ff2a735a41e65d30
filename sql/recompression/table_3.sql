-- Table 3: SRCC_A of all metrics with WAHET's absolute (visible) error under JPEG XR.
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
