"""Dense arrays. The library that owns one converts it, so it stays on its device and in the order of its stream.

A *native* array is NumPy's, CuPy's or PyTorch's. Any other is viewed as one of the first two, through DLPack.
"""

from __future__ import annotations

import sys
from typing import Any

import numpy

from ._core import InputError, UnsupportedError

Array = Any

_DLPACK_HOST = (1, 3)  # pageable and pinned
_DLPACK_CUDA = (2, 13)  # device and managed


def is_torch(array: object) -> bool:
    # Whoever has a tensor has imported PyTorch, so yoke need not.
    return isinstance(array, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_cupy(array: object) -> bool:
    return isinstance(array, getattr(sys.modules.get("cupy"), "ndarray", ()))


def library_of(native: Array) -> Any:
    return numpy if isinstance(native, numpy.ndarray) else sys.modules["torch" if is_torch(native) else "cupy"]


def _is_foreign(array: object) -> bool:
    return hasattr(array, "__dlpack__") and not (isinstance(array, numpy.ndarray) or is_torch(array) or is_cupy(array))


def _view_through_dlpack(array: Array, name: str) -> Array:
    device, _ = array.__dlpack_device__()
    if device in _DLPACK_HOST:
        return numpy.from_dlpack(array)
    if device not in _DLPACK_CUDA:
        raise UnsupportedError(f"{name} lies on a device that is not a CUDA GPU\n  fix: copy it to the host")
    try:
        import cupy
    except ImportError as error:
        raise UnsupportedError(f"{name} lies on the GPU, and is not PyTorch's\n  fix: install CuPy") from error
    return cupy.from_dlpack(array)


def as_reals(array: Array, name: str) -> Array:
    """A native array of float64, with any strides. It may share the memory of `array`."""
    if type(array) is numpy.ndarray and array.dtype == numpy.float64:
        return array
    if is_torch(array):
        if array.layout != sys.modules["torch"].strided:
            raise InputError(f"{name} is a sparse tensor\n  fix: call its to_dense()")
        if array.is_complex():
            raise InputError(f"{name} holds {array.dtype}, not real numbers")
        return array.detach().double().resolve_neg()
    if _is_foreign(array):
        array = _view_through_dlpack(array, name)
    elif hasattr(array, "toarray"):
        raise InputError(f"{name} is sparse\n  fix: call its toarray()")
    elif not is_cupy(array):
        array = numpy.asarray(array)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {array.dtype}, not real numbers")
    return array.astype(numpy.float64, copy=False)


def as_indices(native: Array) -> Array:
    """Contiguous signed integers of 32 or 64 bits. PyTorch's sparse tensors have no others."""
    if not is_torch(native) and native.dtype not in (numpy.int32, numpy.int64):
        native = native.astype(numpy.int64)
    return contiguous(native)


def contiguous(native: Array) -> Array:
    if isinstance(native, numpy.ndarray):
        flags = native.flags
        return native if flags.c_contiguous and flags.aligned else native.copy()
    return native.contiguous() if is_torch(native) else library_of(native).ascontiguousarray(native)


def to_host(native: Array) -> Array:
    return native.cpu().numpy() if is_torch(native) else native.get() if is_cupy(native) else native


def is_on_gpu(native: Array) -> bool:
    return bool(native.is_cuda) if is_torch(native) else is_cupy(native)


def zeros_like(native: Array, shape: tuple[int, ...] | None = None) -> Array:
    """Contiguous, whatever the strides of `native`, which holds float64."""
    shape = shape or native.shape
    if isinstance(native, numpy.ndarray):
        return numpy.zeros(shape)
    return native.new_zeros(shape) if is_torch(native) else library_of(native).zeros(shape)


def copy_beside(native: Array, other: Array) -> Array:
    """A contiguous copy of `native` in the library of `other`, and on its device."""
    library = library_of(other)
    if library_of(native) is not library:
        native = to_host(native).copy()  # PyTorch takes neither negative strides nor a read-only array.
    if is_torch(other):
        return library.as_tensor(native).to(other.device, copy=True, memory_format=library.contiguous_format)
    return library.array(native, order="C")


def lie_together(left: Array, right: Array) -> bool:
    """In one library, and on one device."""
    return library_of(left) is library_of(right) and getattr(left, "device", None) == getattr(right, "device", None)


def is_writable_beside(native: Array, other: Array) -> bool:
    return lie_together(native, other) and (not isinstance(native, numpy.ndarray) or native.flags.writeable)


def are_equal(left: Array, right: Array) -> bool:
    if left.shape != right.shape:
        return False
    if not lie_together(left, right):
        left, right = to_host(left), to_host(right)
    return bool((left == right).all())


def as_kind_of(given: Array, native: Array) -> Array:
    """Returns an answer to the library of the caller's array, if that names one."""
    if type(given) is not type(native) and _is_foreign(given) and hasattr(given, "__array_namespace__"):
        return given.__array_namespace__().from_dlpack(native)
    return native
