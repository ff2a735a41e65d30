-- Table 4 of Bergmüller et al.: does the mean error against the mask before compression follow that against the
-- visible iris? (SRCC_A)
WITH correlations AS (
    SELECT * EXCLUDE (truth) FROM recompression.errors_srcc_a WHERE truth = 'visible'
),
layout AS (
    SELECT dataset, basis, segmenter, codec, [major, minor] AS place
    FROM recompression.bases
    CROSS JOIN unnest(['wahet', 'caht']) WITH ORDINALITY AS _segmenters(segmenter, major)
    CROSS JOIN unnest(['jpg', 'j2k', 'jxr']) WITH ORDINALITY AS _codecs(codec, minor)
)
-- include _pivot.sql
