"""NumPy's values as plain ones.

NumPy's own pickles can make an array of objects from any bytes, which it then takes for pointers.
So a file that is not trusted may name nothing of NumPy's.
"""

from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

_NUMPYS = (np.ndarray, np.generic)


def is_plain_numpy(value: object) -> bool:
    """Return whether it is an array or a scalar that is nothing but its bytes."""
    if not isinstance(value, _NUMPYS):
        return False
    return type(value) in (np.ndarray, value.dtype.type) and not value.dtype.hasobject


def flatten_numpy(value: Any) -> tuple[Any, ...]:
    """Return the type as a .npy file has it, the shape or None for a scalar, and the bytes."""
    array = np.asarray(value)
    shape = array.shape if array is value else None
    return dtype_to_descr(array.dtype), shape, array.tobytes()


def unflatten_numpy(descr: Any, shape: tuple[int, ...] | None, data: bytes) -> Any:
    """The inverse of `flatten_numpy`."""
    array = np.frombuffer(data, descr_to_dtype(descr)).copy()  # which refuses a type with objects
    return array[0] if shape is None else array.reshape(shape)
