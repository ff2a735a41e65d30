-- What does selection by predicted error add to plain fusion, and does either beat the better input?
--
-- first_segmenter, partner: The two segmenters.
-- measure: e1, e2, or the EER with lg or qsw in scenario CCC; all on the test half.
-- better_input_pct: The better of the two segmenters alone.
-- without_selection_pct: Ellipses fitted to both masks, as in caht&wahet.
-- with_selection_pct: The candidate with the lowest predicted error, as in caht+wahet.
-- beats_both: Fusion with selection is better than either input.
WITH results AS (
    SELECT dataset, segmenter, 'e1' AS measure, e1_pct AS pct FROM fusion.errors
    UNION ALL
    SELECT dataset, segmenter, 'e2', e2_pct FROM fusion.errors
    UNION ALL
    SELECT dataset, segmenter, 'eer_' || extractor, 100 * eer
    FROM eers
    WHERE condition = 'none' AND scenario = 'CCC' AND split = 'test'
),
described AS (
    FROM results JOIN segmenters USING (dataset, segmenter)
)
SELECT
    dataset, selected.members[1] AS first_segmenter, selected.members[2] AS partner, measure,
    min(other.pct) FILTER (list_contains(selected.members, other.segmenter)) AS better_input_pct,
    min(other.pct) FILTER (other.members = selected.members AND NOT other.selects) AS without_selection_pct,
    selected.pct AS with_selection_pct,
    with_selection_pct < better_input_pct AS beats_both
FROM described AS selected
JOIN described AS other USING (dataset, measure)
WHERE selected.selects
GROUP BY dataset, selected.members, measure, selected.pct
ORDER BY dataset, measure, first_segmenter, partner
