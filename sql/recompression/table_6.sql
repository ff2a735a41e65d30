-- Table 6 of Bergmüller et al.: equal error rate (EER) on the uncompressed images.
--
-- masek_pct: With Masek's log-Gabor code (lg).
-- ma_pct: With Ma's wavelet code (qsw).
-- monro_pct: With Monro's DCT code (dct).
-- ko_pct: With Ko's cumulative sums (ko).
WITH cells AS (
    FROM eers WHERE condition = 'none' AND scenario = 'CCC' AND split = 'all'
)
SELECT
    dataset, segmenter,
    max(100 * eer) FILTER (extractor = 'lg') AS masek_pct,
    max(100 * eer) FILTER (extractor = 'qsw') AS ma_pct,
    max(100 * eer) FILTER (extractor = 'dct') AS monro_pct,
    max(100 * eer) FILTER (extractor = 'ko') AS ko_pct,
    max(genuine_pairs) AS genuine_pairs,
    max(impostor_pairs) AS impostor_pairs,
    max(failures) AS failures
FROM (SELECT DISTINCT dataset FROM images)
CROSS JOIN unnest(['caht', 'wahet']) AS _segmenters(segmenter)
LEFT JOIN cells USING (dataset, segmenter)
GROUP BY dataset, segmenter
ORDER BY dataset, segmenter
