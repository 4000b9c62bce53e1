"""The rule that orders pairs for a judge and for the review page."""

import numpy as np
from numpy.typing import ArrayLike

from ontolink.base.arrays import Floats


def worth_asking(confidences: ArrayLike, is_in_result: ArrayLike, threshold: float) -> Floats:
    """Return the loss that a right answer about each pair would save, on average. Ask about the highest first.

    A threshold of 0.3 says that a missed pair costs 0.7 and a wrong one 0.3. A pair is worth the chance that it is on
    the wrong side of the result, times that cost. So the pairs nearest the threshold come first, with those that are
    confident but lost to a rival or a conflict.
    """
    chances = np.asarray(confidences, np.float64)
    return np.where(is_in_result, (1 - chances) * threshold, chances * (1 - threshold))
