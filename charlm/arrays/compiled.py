"""Loops that Numba compiles at their first call, and keeps on disk for later processes.

Numba is imported only then, since it takes longer to start than a job that is up to date. A
kernel has the one signature that its annotations give, and runs without Python's lock. It checks
no bounds. It may call only its own file's helpers, because Numba watches no other file for changes.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pickle import UnpicklingError
from threading import Lock
from typing import Annotated, Any, cast

import numpy as np

WRITTEN = "written"
"""Marks an array that the kernel changes, as in `Annotated[Int64s, WRITTEN]`."""
Bools = Annotated[np.ndarray, np.bool_]
Bytes = Annotated[np.ndarray, np.uint8]
Int32s = Annotated[np.ndarray, np.int32]
Int64s = Annotated[np.ndarray, np.int64]
UInt32s = Annotated[np.ndarray, np.uint32]
UInt64s = Annotated[np.ndarray, np.uint64]
Floats = Annotated[np.ndarray, np.float64]

_compiling = Lock()
_new_helpers: list[Callable[..., Any]] = []


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Its arrays have one dimension, and no gaps. A `NamedTuple` arrives as a plain tuple."""
    compiled: list[Callable[..., Any]] = []

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if not compiled:
            with _compiling:
                compiled.append(_compiled(function))
        return compiled[0](*[tuple(a) if isinstance(a, tuple) else a for a in arguments])

    return cast(Function, call)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """For kernels to call. It cannot allocate, which spares the counting of references."""
    _new_helpers.append(function)
    return function


def prefetch(array: np.ndarray, index: Any) -> None:
    """For kernels to call: start to read an item that will be needed soon, and do not wait."""


@cache
def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    import numba
    from numba.extending import register_jitable

    _teach_prefetch()
    while _new_helpers:
        register_jitable(error_model="numpy", forceinline=True, _nrt=False)(_new_helpers.pop())
    hints = (hint for name, hint in function.__annotations__.items() if name != "return")
    signature = tuple(map(_numba_type, hints))
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # No folder can be written, so each process compiles for itself.
        dispatcher.enable_caching()
        try:
            _load(dispatcher, signature)
        except EOFError, UnpicklingError:  # Numba's files are not flushed before a power cut.
            dispatcher.recompile()
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return dispatcher


def _load(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    """The stored code, if any. Numba would first import all that it can compile, for 0.2 s."""
    from numba.core.caching import FunctionCache
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.runtime import rtsys

    context = dispatcher.targetctx
    with global_compiler_lock:
        context.refresh = partial(rtsys.initialize, context)
        try:
            stored = FunctionCache(dispatcher.py_func).load_overload(signature, context)
        finally:
            del context.refresh
    if stored:
        dispatcher.add_overload(stored)


@cache
def _teach_prefetch() -> None:
    from llvmlite import ir
    from numba import types
    from numba.extending import lower_builtin, type_callable

    type_callable(prefetch)(lambda context: lambda array, index: types.none)

    @lower_builtin(prefetch, types.Array, types.Integer)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        index = context.cast(builder, arguments[1], signature.args[1], types.intp)
        address = builder.bitcast(builder.gep(array.data, [index]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # To read, into every cache, as data.
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", (), kind), [address, *flags])
        return context.get_dummy_value()


def _numba_type(hint: Any) -> Any:
    from numba import from_dtype, typeof, types

    if hint is np.random.Generator:
        return typeof(np.random.default_rng(0))
    if hint in (bool, int, float):
        return typeof(hint())
    if hasattr(hint, "_fields"):
        return types.Tuple(list(map(_numba_type, hint.__annotations__.values())))
    dtype, *marks = hint.__metadata__
    return types.Array(from_dtype(np.dtype(dtype)), 1, "C", readonly=WRITTEN not in marks)
