"""The twin's place on the machine: last in line, first to go, and with no more than it needs."""

import os
import resource
from contextlib import suppress
from pathlib import Path

_ROOM_BYTES = 384 * 1024 * 1024


def step_back() -> None:
    os.nice(19)
    os.closerange(3, 65_536)
    os.environ.clear()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def limit_memory() -> None:
    """Allow a fixed amount beyond what the process has now."""
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + _ROOM_BYTES
    _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
    most = size if ceiling == resource.RLIM_INFINITY else min(size, ceiling)
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
