-- Table 6 of Wild et al.: equal error rate (EER) on the test half, of each segmenter (on the diagonal) and each
-- fused pair.
--
-- segmenter: The row's segmenter.
-- caht_pct, ifpp_pct, osiris_pct, wahet_pct: EER when fused with this one.
WITH cells AS (
    FROM eers WHERE condition = 'none' AND split = 'test'
)
SELECT
    dataset, scenario, extractor, first_segmenter AS segmenter,
    max(100 * eer) FILTER (partner = 'caht') AS caht_pct,
    max(100 * eer) FILTER (partner = 'ifpp') AS ifpp_pct,
    max(100 * eer) FILTER (partner = 'osiris') AS osiris_pct,
    max(100 * eer) FILTER (partner = 'wahet') AS wahet_pct,
    max(genuine_pairs) AS genuine_pairs,
    max(impostor_pairs) AS impostor_pairs
FROM fusion.triangle
CROSS JOIN unnest(['CCC', 'GT']) AS _scenarios(scenario)
CROSS JOIN unnest(['lg', 'qsw']) AS _extractors(extractor)
LEFT JOIN cells USING (dataset, scenario, extractor, segmenter)
GROUP BY dataset, scenario, extractor, first_segmenter
ORDER BY dataset, scenario, extractor, first_segmenter
