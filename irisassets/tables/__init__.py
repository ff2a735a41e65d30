"""How each table is computed from the tables before it. One file, and one line here, is one table.

Beside the tables stand what they share: `sources`, `columns`, `mapping`, `pictures` and `outlines`.
"""

from irisassets.tables.codes import CODES
from irisassets.tables.compression_history import COMPRESSION_HISTORY
from irisassets.tables.contrasts import CONTRASTS
from irisassets.tables.costs import COSTS
from irisassets.tables.discards import DISCARDS
from irisassets.tables.dominant_eyes import DOMINANT_EYES
from irisassets.tables.eers import EERS
from irisassets.tables.fused_masks import FUSED_MASKS
from irisassets.tables.ground_truth import GROUND_TRUTH
from irisassets.tables.identification import IDENTIFICATION
from irisassets.tables.images import IMAGES
from irisassets.tables.iris_quality import IRIS_QUALITY
from irisassets.tables.locations import LOCATIONS
from irisassets.tables.masks import MASKS
from irisassets.tables.metrics import METRICS
from irisassets.tables.predictions import PREDICTIONS
from irisassets.tables.predictor import PREDICTOR
from irisassets.tables.quality_features import QUALITY_FEATURES
from irisassets.tables.rejections import REJECTIONS
from irisassets.tables.scores import SCORES
from irisassets.tables.segmentation_errors import SEGMENTATION_ERRORS
from irisassets.tables.segmenters import SEGMENTERS
from irisassets.tables.skipped_files import SKIPPED_FILES
from irisassets.tables.standings import STANDINGS
from irisassets.tables.variants import VARIANTS

# Each table comes after those that it reads.
TABLES = (
    IMAGES,
    SKIPPED_FILES,
    DOMINANT_EYES,
    GROUND_TRUTH,
    SEGMENTERS,
    COMPRESSION_HISTORY,
    LOCATIONS,
    IRIS_QUALITY,
    VARIANTS,
    METRICS,
    MASKS,
    QUALITY_FEATURES,
    PREDICTOR,
    PREDICTIONS,
    FUSED_MASKS,
    SEGMENTATION_ERRORS,
    CODES,
    SCORES,
    EERS,
    IDENTIFICATION,
    DISCARDS,
    STANDINGS,
    CONTRASTS,
    REJECTIONS,
    COSTS,
)
