"""The calls of Windows that Python does not wrap. Each raises `OSError` where it fails."""

import ctypes
import sys
from ctypes import c_int, c_size_t, c_uint32, c_uint64, c_void_p, c_wchar_p
from typing import Any

assert sys.platform == "win32"

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


def _checked(result: int | None, *_: object) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def _call(name: str, result: Any, *arguments: Any) -> Any:
    function: Any = _kernel32[name]
    function.restype, function.argtypes, function.errcheck = result, arguments, _checked
    return function


class Overlapped(ctypes.Structure):
    _fields_ = (("internal", c_size_t * 2), ("offset", c_uint64), ("event", c_void_p))


class JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("times", c_uint64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
        ("counters", c_uint64 * 6),
        ("memory", c_size_t * 4),
    )


lock_file = _call("LockFileEx", c_int, c_void_p, *[c_uint32] * 4, c_void_p)
unlock_file = _call("UnlockFileEx", c_int, c_void_p, *[c_uint32] * 3, c_void_p)
create_event = _call("CreateEventW", c_void_p, c_void_p, c_int, c_int, c_wchar_p)
open_event = _call("OpenEventW", c_void_p, c_uint32, c_int, c_wchar_p)
set_event = _call("SetEvent", c_int, c_void_p)
create_job = _call("CreateJobObjectW", c_void_p, c_void_p, c_wchar_p)
limit_job = _call("SetInformationJobObject", c_int, c_void_p, c_int, c_void_p, c_uint32)
join_job = _call("AssignProcessToJobObject", c_int, c_void_p, c_void_p)
end_job = _call("TerminateJobObject", c_int, c_void_p, c_uint32)
get_console_mode = _call("GetConsoleMode", c_int, c_void_p, c_void_p)
set_console_mode = _call("SetConsoleMode", c_int, c_void_p, c_uint32)
_create_file = _call(
    "CreateFileW", c_void_p, c_wchar_p, c_uint32, c_uint32, c_void_p, c_uint32, c_uint32, c_void_p
)


def create_file(path: str, access: int, sharing: int, how: int) -> int:
    """Before 3.13, Python's own wrapper garbles a name that is not ASCII."""
    handle: int = _create_file(path, access, sharing, None, how, 0, None)
    if handle == c_void_p(-1).value:
        code = ctypes.get_last_error()
        raise OSError(0, ctypes.FormatError(code), path, code)
    return handle


def resume(process: int) -> None:
    """`subprocess` has closed the handle of the thread, so the whole process is resumed."""
    if status := ctypes.WinDLL("ntdll").NtResumeProcess(c_void_p(process)):
        raise OSError(0, f"it could not be resumed (status {status & 0xFFFFFFFF:#x})")
