-- What did Bergmüller et al. (recompression) and Wild et al. (fusion) publish? One row for each cell.
--
-- source: The view that has this table for your data.
-- database: IITD, or CASIA for CASIA-IrisV4-Interval.
-- row_name: The cell's row.
-- column_name: The cell's column.
-- published: The paper's figure, in the unit of that view.
WITH printed(source, database, row_name, figures) AS (VALUES
    ('recompression.table_1', 'IITD', 'relative psnr', [-0.995, -0.995, -1.0, -1.0, -1.0]),
    ('recompression.table_1', 'IITD', 'relative msssim', [-0.912, -0.995, -1.0, -1.0, -1.0]),
    ('recompression.table_1', 'IITD', 'relative nqm', [-0.995, -0.995, -1.0, -1.0, -1.0]),
    ('recompression.table_1', 'IITD', 'relative vsnr', [-0.995, -0.995, -1.0, -1.0, -1.0]),
    ('recompression.table_1', 'IITD', 'relative rfsim', [-0.995, -0.995, -1.0, -1.0, -0.995]),
    ('recompression.table_1', 'IITD', 'visible psnr', [-0.857, -0.863, -0.929, -0.868, -0.841]),
    ('recompression.table_1', 'IITD', 'visible msssim', [-0.923, -0.863, -0.929, -0.868, -0.841]),
    ('recompression.table_1', 'IITD', 'visible nqm', [-0.857, -0.863, -0.929, -0.868, -0.841]),
    ('recompression.table_1', 'IITD', 'visible vsnr', [-0.857, -0.863, -0.929, -0.868, -0.841]),
    ('recompression.table_1', 'IITD', 'visible rfsim', [-0.857, -0.863, -0.929, -0.868, -0.846]),
    ('recompression.table_2', 'IITD', 'relative psnr', [-0.518, -0.527, -0.541, -0.554, -0.56]),
    ('recompression.table_2', 'IITD', 'relative msssim', [-0.519, -0.528, -0.541, -0.554, -0.56]),
    ('recompression.table_2', 'IITD', 'relative nqm', [-0.518, -0.527, -0.541, -0.554, -0.561]),
    ('recompression.table_2', 'IITD', 'relative vsnr', [-0.519, -0.527, -0.541, -0.554, -0.56]),
    ('recompression.table_2', 'IITD', 'relative rfsim', [-0.519, -0.527, -0.541, -0.554, -0.56]),
    ('recompression.table_2', 'IITD', 'visible psnr', [-0.054, -0.032, -0.055, -0.035, -0.039]),
    ('recompression.table_2', 'IITD', 'visible msssim', [-0.054, -0.032, -0.055, -0.035, -0.038]),
    ('recompression.table_2', 'IITD', 'visible nqm', [-0.053, -0.032, -0.055, -0.035, -0.039]),
    ('recompression.table_2', 'IITD', 'visible vsnr', [-0.054, -0.032, -0.055, -0.035, -0.038]),
    ('recompression.table_2', 'IITD', 'visible rfsim', [-0.054, -0.032, -0.055, -0.035, -0.038]),
    ('recompression.table_3', 'IITD', 'psnr', [-0.697, -0.785, -0.412, -0.593, -0.275]),
    ('recompression.table_3', 'IITD', 'msssim', [-0.697, -0.934, -0.385, -0.549, -0.368]),
    ('recompression.table_3', 'IITD', 'nqm', [-0.697, -0.934, -0.385, -0.538, -0.368]),
    ('recompression.table_3', 'IITD', 'vsnr', [-0.697, -0.934, -0.385, -0.549, -0.368]),
    ('recompression.table_3', 'IITD', 'rfsim', [-0.697, -0.934, -0.385, -0.538, -0.368]),
    ('recompression.table_3', 'IITD', 'niqe', [0.698, 0.934, 0.385, 0.538, 0.368]),
    ('recompression.table_3', 'IITD', 'brisque', [0.698, 0.934, 0.385, 0.538, 0.368]),
    ('recompression.table_3', 'IITD', 'nrpqa', [-0.698, -0.934, -0.385, -0.538, -0.368]),
    ('recompression.table_3', 'IITD', 'anisotropy', [0.654, 0.89, 0.093, 0.488, 0.291]),
    ('recompression.table_4', 'IITD', 'wahet jpg', [0.703, 0.835, 0.89, 0.786, 0.863]),
    ('recompression.table_4', 'IITD', 'wahet j2k', [0.978, 0.962, 0.978, 0.923, 0.978]),
    ('recompression.table_4', 'IITD', 'wahet jxr', [0.742, 0.956, 0.423, 0.544, 0.412]),
    ('recompression.table_4', 'IITD', 'caht jpg', [0.863, 0.802, 0.928, 0.868, 0.841]),
    ('recompression.table_4', 'IITD', 'caht j2k', [0.984, 1.0, 0.995, 1.0, 1.0]),
    ('recompression.table_4', 'IITD', 'caht jxr', [0.978, 0.973, 0.967, 0.918, 0.978]),
    ('recompression.table_5', 'IITD', 'wahet jpg', [0.338, 0.361, 0.379, 0.377, 0.365]),
    ('recompression.table_5', 'IITD', 'wahet j2k', [0.376, 0.401, 0.384, 0.376, 0.369]),
    ('recompression.table_5', 'IITD', 'wahet jxr', [0.26, 0.285, 0.279, 0.256, 0.261]),
    ('recompression.table_5', 'IITD', 'caht jpg', [0.08, 0.051, 0.086, 0.057, 0.058]),
    ('recompression.table_5', 'IITD', 'caht j2k', [0.282, 0.295, 0.312, 0.294, 0.282]),
    ('recompression.table_5', 'IITD', 'caht jxr', [0.169, 0.169, 0.173, 0.16, 0.175]),
    ('recompression.table_6', 'IITD', 'caht', [1.86, 1.75, 1.74, 3.00]),
    ('recompression.table_6', 'IITD', 'wahet', [6.65, 6.88, 6.74, 9.40]),
    ('recompression.size_accuracy', 'IITD', 'single mean', [-3.21, -3.48, -4.33]),
    ('recompression.size_accuracy', 'IITD', 'single deviation', [2.74, 2.51, 2.87]),
    ('recompression.size_accuracy', 'IITD', 'recompressed mean', [-6.8, -7.04, -9.49]),
    ('recompression.size_accuracy', 'IITD', 'recompressed deviation', [4.83, 4.23, 4.34]),
    ('fusion.table_5', 'IITD', 'e1 caht', [2.95, 2.88, 2.73, 2.80]),
    ('fusion.table_5', 'IITD', 'e1 ifpp', [NULL, 4.98, 3.62, 3.41]),
    ('fusion.table_5', 'IITD', 'e1 osiris', [NULL, NULL, 5.69, 3.10]),
    ('fusion.table_5', 'IITD', 'e1 wahet', [NULL, NULL, NULL, 5.95]),
    ('fusion.table_5', 'IITD', 'e2 caht', [4.28, 3.82, 3.61, 3.74]),
    ('fusion.table_5', 'IITD', 'e2 ifpp', [NULL, 6.37, 4.77, 4.49]),
    ('fusion.table_5', 'IITD', 'e2 osiris', [NULL, NULL, 7.48, 4.11]),
    ('fusion.table_5', 'IITD', 'e2 wahet', [NULL, NULL, NULL, 7.85]),
    ('fusion.table_5', 'IITD', 'outliers caht', [10, 6, 4, 9]),
    ('fusion.table_5', 'IITD', 'outliers ifpp', [NULL, 57, 21, 24]),
    ('fusion.table_5', 'IITD', 'outliers osiris', [NULL, NULL, 108, 19]),
    ('fusion.table_5', 'IITD', 'outliers wahet', [NULL, NULL, NULL, 105]),
    ('fusion.table_6', 'IITD', 'lg caht', [0.94, 0.45, 0.25, 0.76]),
    ('fusion.table_6', 'IITD', 'lg ifpp', [NULL, 2.51, 0.58, 1.17]),
    ('fusion.table_6', 'IITD', 'lg osiris', [NULL, NULL, 3.74, 0.70]),
    ('fusion.table_6', 'IITD', 'lg wahet', [NULL, NULL, NULL, 6.21]),
    ('fusion.table_6', 'IITD', 'qsw caht', [0.94, 0.57, 0.71, 0.89]),
    ('fusion.table_6', 'IITD', 'qsw ifpp', [NULL, 2.66, 0.96, 1.74]),
    ('fusion.table_6', 'IITD', 'qsw osiris', [NULL, NULL, 5.41, 1.47]),
    ('fusion.table_6', 'IITD', 'qsw wahet', [NULL, NULL, NULL, 5.86]),
    ('fusion.table_5', 'CASIA', 'e1 caht', [2.47, 2.56, 2.46, 2.33]),
    ('fusion.table_5', 'CASIA', 'e1 ifpp', [NULL, 5.75, 3.67, 3.08]),
    ('fusion.table_5', 'CASIA', 'e1 osiris', [NULL, NULL, 5.27, 3.01]),
    ('fusion.table_5', 'CASIA', 'e1 wahet', [NULL, NULL, NULL, 3.45]),
    ('fusion.table_5', 'CASIA', 'e2 caht', [3.75, 3.87, 3.75, 3.55]),
    ('fusion.table_5', 'CASIA', 'e2 ifpp', [NULL, 10.09, 5.58, 4.65]),
    ('fusion.table_5', 'CASIA', 'e2 osiris', [NULL, NULL, 8.20, 4.59]),
    ('fusion.table_5', 'CASIA', 'e2 wahet', [NULL, NULL, NULL, 5.20]),
    ('fusion.table_5', 'CASIA', 'outliers caht', [10, 10, 9, 6]),
    ('fusion.table_5', 'CASIA', 'outliers ifpp', [NULL, 131, 30, 11]),
    ('fusion.table_5', 'CASIA', 'outliers osiris', [NULL, NULL, 78, 19]),
    ('fusion.table_5', 'CASIA', 'outliers wahet', [NULL, NULL, NULL, 38]),
    ('fusion.table_6', 'CASIA', 'lg caht', [1.10, 1.04, 1.03, 0.90]),
    ('fusion.table_6', 'CASIA', 'lg ifpp', [NULL, 5.97, 1.24, 1.06]),
    ('fusion.table_6', 'CASIA', 'lg osiris', [NULL, NULL, 2.10, 0.96]),
    ('fusion.table_6', 'CASIA', 'lg wahet', [NULL, NULL, NULL, 1.71]),
    ('fusion.table_6', 'CASIA', 'qsw caht', [0.81, 0.74, 0.79, 0.43]),
    ('fusion.table_6', 'CASIA', 'qsw ifpp', [NULL, 6.48, 1.38, 0.82]),
    ('fusion.table_6', 'CASIA', 'qsw osiris', [NULL, NULL, 2.94, 0.95]),
    ('fusion.table_6', 'CASIA', 'qsw wahet', [NULL, NULL, NULL, 1.38]),
    ('fusion.prediction', 'IITD', 'predictor', [0.015, 96.77]),
    ('fusion.prediction', 'CASIA', 'predictor', [0.017, 94.03])
),
cells AS (
    SELECT
        source, database, row_name,
        unnest(CASE source
            WHEN 'recompression.table_6' THEN ['masek_pct', 'ma_pct', 'monro_pct', 'ko_pct']
            WHEN 'recompression.size_accuracy' THEN ['jpg', 'j2k', 'jxr']
            WHEN 'fusion.table_5' THEN ['caht', 'ifpp', 'osiris', 'wahet']
            WHEN 'fusion.table_6' THEN ['caht', 'ifpp', 'osiris', 'wahet']
            WHEN 'fusion.prediction' THEN ['mean_absolute_error', 'accuracy_pct']
            ELSE ['single', 'rec_70', 'rec_75', 'rec_80', 'rec_100']
        END) AS column_name,
        unnest(figures)::DOUBLE AS published
    FROM printed
)
FROM cells WHERE published IS NOT NULL
