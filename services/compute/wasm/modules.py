"""WAT to machine code, by way of the user's cache folder."""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

import wasmtime
from platformdirs import user_cache_path
from wasmtime import _ffi

from tickwork.content.user_files import write_atomically

FILES_MAX = 1024
_DIGEST_BYTES = 32
_Trap = ctypes.POINTER(_ffi.wasm_trap_t)


@cache
def engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.wasm_relaxed_simd = False
    config.memory_may_move = False
    config.max_wasm_stack = 2**21
    # Keeps the code for faults out of the hot path. `Config` has no property for it.
    _ffi.wasmtime_config_wasm_branch_hinting_set(config.ptr(), True)
    return wasmtime.Engine(config)


def cache_folder() -> Path:
    return user_cache_path("tickwork") / "kernels"


def compiled(wat: str) -> wasmtime.Module:
    """The key is the WAT itself, so no change to the compiler can bring back stale code.

    A file starts with a digest of its key and its code, so a torn or misplaced one is not loaded.
    wasmtime itself refuses code from another version, or for other settings or another processor.
    """
    key = sha256(wat.encode()).digest()
    path = cache_folder() / f"{key.hex()}.module"
    with suppress(OSError, wasmtime.WasmtimeError):
        stored = path.read_bytes()
        digest, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        if digest == sha256(key + code).digest():
            return wasmtime.Module.deserialize(engine(), code)
    module = wasmtime.Module(engine(), wat)
    code = bytes(module.serialize())
    with suppress(OSError):  # a cache that cannot be written only costs time
        _store(path, sha256(key + code).digest() + code)
    return module


def instantiated(
    module: wasmtime.Module, store: wasmtime.Store, memory: wasmtime.Memory
) -> Callable[[], None]:
    """Its `run`, good while the store lives. Calling the `Func` itself takes far longer."""
    function = wasmtime.Instance(store, module, [memory]).exports(store)["run"]
    assert isinstance(function, wasmtime.Func)
    context, address = store._context(), ctypes.pointer(function._func)

    def call() -> None:
        trap = _Trap()
        if error := _ffi.wasmtime_func_call_unchecked(
            context, address, None, 0, ctypes.byref(trap)
        ):
            raise wasmtime.WasmtimeError._from_ptr(error)
        if trap:  # a bug of ours, since modules check all that could trap
            raise wasmtime.Trap._from_ptr(trap)

    return call


def _store(path: Path, data: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, data, durable=False)
    files = list(os.scandir(path.parent))
    if len(files) > FILES_MAX:
        for old in sorted(files, key=lambda file: file.stat().st_mtime_ns)[: FILES_MAX // 4]:
            os.unlink(old)
