"""Which images to compare, the error rates of their scores, and how sure those are."""

from irisassets.evaluation.pairs import IMPOSTOR_CAP, Pairs, fvc_pairs
from irisassets.evaluation.rates import Rates, d_prime, error_rates, roc, threshold_at_far

__all__ = ["IMPOSTOR_CAP", "Pairs", "Rates", "d_prime", "error_rates", "fvc_pairs", "roc", "threshold_at_far"]
