"""Small matrix routines that the linear learners and their factories share."""

from math import inf

import numpy as np


def principal_axes(x: np.ndarray) -> np.ndarray:
    """The principal axes of x (rows, inputs), as the columns of (inputs, inputs), largest first.

    Unlike scikit-learn's PCA, this does not centre x, since the linear learners have no intercept.
    """
    x = np.asarray(x, np.float64)
    return np.linalg.eigh(x.T @ x).eigenvectors[:, ::-1]


def inverse(matrix: np.ndarray) -> np.ndarray:
    """A generalised inverse of positive semi-definite matrices (..., inputs, inputs).

    The matrix is first scaled to a unit diagonal. Otherwise an input on a tiny scale would be
    mistaken for rounding error, and dropped.
    """
    diagonal = np.diagonal(matrix, axis1=-2, axis2=-1)
    scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1.0))
    outer = scale[..., :, None] * scale[..., None, :]
    return np.linalg.pinv(matrix * outer, hermitian=True, rtol=1e-13) * outer


def clip_rows(x: np.ndarray, norms: np.ndarray, limit: float) -> np.ndarray:
    """Scales down each row of x (..., inputs) whose entry in `norms` (...) is above the limit."""
    return x if limit == inf else x * (limit / np.maximum(norms, limit))[..., None]
