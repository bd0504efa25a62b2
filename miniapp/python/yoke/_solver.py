"""The solver."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from . import _arrays, _core, _threads
from ._arrays import Array
from ._core import InputError
from ._options import as_settings, as_table, is_null_space_name
from ._preconditioner import CallersPreconditioner
from ._result import AccuracyWarning, Result
from ._sparse import Pattern, as_csr


class Solver:
    """Conjugate gradients for one symmetric definite matrix, set up once for any number of solves.

    The solver changes none of the caller's arrays unless asked to, and needs none of them once a call returns.

    Parameters
    ----------
    A
        A sparse matrix of SciPy, CuPy or PyTorch, in any format and of any real type. If it holds one triangle,
        say mirror=True.
    preconditioner
        "auto", "amg", "block-jacobi", "jacobi" or "none". "auto" aims at the first answer, so name "amg" if many
        solves will share the set-up. Or your own approximate inverse of A, which must be symmetric and definite: a
        matrix, a LinearOperator or a function of one vector. It gets vectors of A's library, on A's device.
    coordinates
        For multigrid on elasticity: a row for each node, with 2 or 3 columns. A node's unknowns are consecutive.
    near_null_space
        For multigrid: a row for each unknown, and a column for each vector that A nearly maps to zero.
    null_space
        For a singular A: "constant", or the vectors that A maps to zero, as columns. A solve removes their part from b,
        and returns the x that is orthogonal to them.
    **options
        Any other option by its deck key, such as rtol=1e-8, max_iterations=500 or gpu_fraction=1. `yoke solve --help`
        lists them. None stands for the default.

    Raises
    ------
    InputError
        For a bad matrix, table or option.
    UnsupportedError
        For what this machine or build cannot do.
    """

    _session: _core.Session

    def __init__(
        self,
        A: Any,
        *,
        preconditioner: Any = "auto",
        coordinates: Array | None = None,
        near_null_space: Array | None = None,
        null_space: Array | None = None,
        **options: Any,
    ) -> None:
        a = as_csr(A)
        self._rows = len(a.row_start) - 1
        self._callers_m = None
        if not (preconditioner is None or isinstance(preconditioner, str)):
            self._callers_m, preconditioner = CallersPreconditioner(preconditioner, self._rows, a.value), "none"
        null_vectors = None if is_null_space_name(null_space) else as_table(null_space, "null_space")
        options["null_space"] = null_space if null_vectors is None else "vectors"
        settings = as_settings({"preconditioner": preconditioner or "auto", **options})
        tables = as_table(coordinates, "coordinates"), as_table(near_null_space, "near_null_space")
        with _threads.lock:
            self._session = _core.open_session(*a, settings, *tables)
            if null_vectors is not None:
                self._session.set_null_space(null_vectors)
            if self._callers_m is not None:
                self._session.set_preconditioner(self._callers_m, _arrays.is_on_gpu(a.value))
        self._pattern = Pattern(a)
        self._operators = "cupyx.scipy.sparse.linalg" if _arrays.is_cupy(a.value) else "scipy.sparse.linalg"

    @property
    def shape(self) -> tuple[int, int]:
        """That of A."""
        return self._rows, self._rows

    def solve(self, b: Array, x0: Array | None = None, *, overwrite_x0: bool = False) -> Result:
        """Solves A x = b from the first guess x0, or from zero.

        b has the shape (n,), or (n, k) for k right-hand sides, and x0 has the same. Either may be any array that speaks
        DLPack, on the host or the GPU. Other Python threads run meanwhile, and Ctrl-C stops it.

        With overwrite_x0, x may take the memory of x0, which saves a new array and a copy. x0 must then not overlap b.
        """
        return self._solve(b, x0, overwrite_x0)

    def _solve(self, b: Array, x0: Array | None, overwrite_x0: bool = False) -> Result:
        """Warnings name the line that called this method's caller."""
        rhs = self._vectors(b, "b")
        guess = None if x0 is None else _arrays.as_reals(x0, "x0")
        if guess is not None and guess.shape != rhs.shape:
            raise InputError(f"x0 has the shape {tuple(guess.shape)}, but b has {tuple(rhs.shape)}")

        rhs = _by_column(rhs)
        if guess is None:
            x = _arrays.zeros_like(rhs)
        elif overwrite_x0 and _arrays.is_writable_beside(guess, rhs):
            x = _by_column(guess)
        else:
            x = _arrays.copy_beside(_transposed(guess), rhs)
        with _threads.lock:
            outcome = self._session.solve(rhs, x)
        result = Result(_arrays.as_kind_of(b, _transposed(x)), outcome)
        if result.warning:
            warnings.warn(result.warning, AccuracyWarning, stacklevel=3)
        return result

    def apply(self, x: Array) -> Array:
        """A x, by yoke's own kernels. x is given as b is to `solve`."""
        return self._map(self._session.apply, x, "x")

    def precondition(self, r: Array) -> Array:
        """The preconditioner's approximation to the solution of A z = r. For "amg" that is one V-cycle."""
        return self._map(self._callers_m.apply_into if self._callers_m else self._session.precondition, r, "r")

    def aspreconditioner(self) -> Any:
        """`precondition` as a symmetric LinearOperator, for the M of another Krylov method.

        It is CuPy's if A was, and otherwise SciPy's. It keeps the solver alive, and follows `update_values`.
        """
        operator, apply = importlib.import_module(self._operators).LinearOperator, self.precondition
        return operator(self.shape, matvec=apply, rmatvec=apply, matmat=apply, rmatmat=apply, dtype="float64")

    def update_values(self, A: Any) -> None:
        """Takes the values of a matrix that has its entries in the same places. That costs less than a new solver.

        After an InputError the old values still hold.
        """
        value = self._pattern.values_of(as_csr(A))
        with _threads.lock:
            self._session.update_values(value)

    def _map(self, apply: Callable[[Array, Array], None], given: Array, name: str) -> Array:
        inputs = _by_column(self._vectors(given, name))
        outputs = _arrays.zeros_like(inputs)
        with _threads.lock:
            for pair in [(inputs, outputs)] if inputs.ndim == 1 else zip(inputs, outputs):
                apply(*pair)
        return _arrays.as_kind_of(given, _transposed(outputs))

    def _vectors(self, given: Array, name: str) -> Array:
        vectors = _arrays.as_reals(given, name)
        shape = tuple(vectors.shape)
        if len(shape) not in (1, 2) or shape[0] != self._rows or shape[1:] == (0,):
            raise InputError(f"{name} has the shape {shape}, not ({self._rows},) or ({self._rows}, k) with k >= 1")
        return vectors

    def __repr__(self) -> str:
        return f"<yoke.Solver for {self._rows} rows>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a yoke.Solver cannot be copied or pickled; pass the matrix instead")

    def __del__(self) -> None:
        # As Python ends, its modules may be gone. The compiled module then closes what is left.
        if hasattr(self, "_session") and getattr(_threads, "lock", None) is not None:
            with _threads.lock:
                self._session.close()


def _transposed(vectors: Array) -> Array:
    return vectors if vectors.ndim == 1 else vectors.T


def _by_column(vectors: Array) -> Array:
    """One vector, or a row for each, with its entries end to end."""
    return _arrays.contiguous(_transposed(vectors))
