-- At which ratio bases was each data set's segmentation error measured? The key of Tables 1 to 5.
SELECT DISTINCT dataset, basis FROM segmentation_errors WHERE codec <> 'none'
