-- Table 5 of Wild et al.: errors against the true ring on the test half, of each segmenter (on the diagonal) and
-- each fused pair.
--
-- segmenter: The row's segmenter.
-- e1_caht_pct, e1_ifpp_pct, e1_osiris_pct, e1_wahet_pct: Mean E1 when fused with this one.
-- e2_caht_pct, e2_ifpp_pct, e2_osiris_pct, e2_wahet_pct: Mean E2 when fused with this one.
-- outliers_caht, outliers_ifpp, outliers_osiris, outliers_wahet: Images with E1 over 10 % when fused with this one.
SELECT
    dataset, first_segmenter AS segmenter,
    max(e1_pct) FILTER (partner = 'caht') AS e1_caht_pct,
    max(e1_pct) FILTER (partner = 'ifpp') AS e1_ifpp_pct,
    max(e1_pct) FILTER (partner = 'osiris') AS e1_osiris_pct,
    max(e1_pct) FILTER (partner = 'wahet') AS e1_wahet_pct,
    max(e2_pct) FILTER (partner = 'caht') AS e2_caht_pct,
    max(e2_pct) FILTER (partner = 'ifpp') AS e2_ifpp_pct,
    max(e2_pct) FILTER (partner = 'osiris') AS e2_osiris_pct,
    max(e2_pct) FILTER (partner = 'wahet') AS e2_wahet_pct,
    max(outliers) FILTER (partner = 'caht') AS outliers_caht,
    max(outliers) FILTER (partner = 'ifpp') AS outliers_ifpp,
    max(outliers) FILTER (partner = 'osiris') AS outliers_osiris,
    max(outliers) FILTER (partner = 'wahet') AS outliers_wahet,
    max(images) AS images
FROM fusion.triangle
LEFT JOIN fusion.errors USING (dataset, segmenter)
GROUP BY dataset, first_segmenter
ORDER BY dataset, first_segmenter
