"""The CPU time of the children that a process has reaped, which psutil gives as 0 on macOS."""

import ctypes
import sys
from functools import cache

_RUSAGE_INFO_V1 = 1


class _Usage(ctypes.Structure):
    """`rusage_info_v1` of <sys/resource.h>."""

    _fields_ = (
        ("uuid", ctypes.c_uint8 * 16),
        ("own", ctypes.c_uint64 * 10),
        ("child_user_time", ctypes.c_uint64),
        ("child_system_time", ctypes.c_uint64),
        ("child_rest", ctypes.c_uint64 * 4),
    )


@cache
def _system() -> ctypes.CDLL | None:
    return ctypes.CDLL("/usr/lib/libSystem.B.dylib") if sys.platform == "darwin" else None


def reaped_ms(pid: int) -> float:
    """0 on other systems, and for a process that is gone."""
    system, usage, timebase = _system(), _Usage(), (ctypes.c_uint32 * 2)()
    if system is None or system.proc_pid_rusage(pid, _RUSAGE_INFO_V1, ctypes.byref(usage)):
        return 0.0
    system.mach_timebase_info(timebase)  # The times are in ticks, which are nanoseconds only on Intel.
    return float((usage.child_user_time + usage.child_system_time) * timebase[0] / timebase[1] / 1e6)
