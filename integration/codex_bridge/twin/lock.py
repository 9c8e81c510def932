"""The seccomp filter that leaves the twin its memory, its timers and the pipes that it already has."""

import ctypes
import errno
import os
import socket
import struct
from collections.abc import Callable
from typing import NamedTuple


class Machine(NamedTuple):
    audit_arch: int
    seccomp: int
    column: int


MACHINES = {"x86_64": Machine(0xC000003E, 317, 0), "aarch64": Machine(0xC00000B7, 277, 1)}
# The numbers on amd64 and on aarch64. Every other call fails with EPERM.
ALLOWED = {
    "read": (0, 63),
    "write": (1, 64),
    "writev": (20, 66),
    "brk": (12, 214),
    "mmap": (9, 222),
    "mprotect": (10, 226),
    "mremap": (25, 216),
    "munmap": (11, 215),
    "madvise": (28, 233),
    "futex": (202, 98),
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "restart_syscall": (219, 128),
    "setitimer": (38, 103),
    "clock_gettime": (228, 113),
    "getrandom": (318, 278),
    "getpid": (39, 172),
    "gettid": (186, 178),
    "exit": (60, 93),
    "exit_group": (231, 94),
}

_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER_OFFSET, _ARCH_OFFSET = 0, 4
_ALLOW, _REFUSE, _KILL = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x80000000
_PR_SET_NO_NEW_PRIVS, _SET_MODE_FILTER, _ON_ALL_THREADS = 38, 1, 1
_INSTRUCTION = struct.Struct("HBBI")

# Without the lock, each of these succeeds or fails in another way, and none has an effect.
_ATTEMPTS: dict[str, Callable[[], object]] = {
    "open a file": lambda: os.open(__file__, os.O_RDONLY),
    "remove a file": lambda: os.rmdir(__file__),  # noqa: PTH106
    "open a socket": socket.socket,
    "run a program": lambda: os.execv(f"{__file__}/none", ["none"]),
    "signal a process": lambda: os.kill(os.getpid(), 0),
}


class NoLockError(Exception):
    """The twin must not run."""


def program(machine: Machine) -> bytes:
    numbers = [each[machine.column] for each in ALLOWED.values()]
    steps = [
        (_LOAD, 0, 0, _ARCH_OFFSET),
        (_JUMP_IF_EQUAL, 1, 0, machine.audit_arch),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _NUMBER_OFFSET),
        *((_JUMP_IF_EQUAL, len(numbers) - place, 0, number) for place, number in enumerate(numbers)),
        (_RETURN, 0, 0, _REFUSE),
        (_RETURN, 0, 0, _ALLOW),
    ]
    return b"".join(_INSTRUCTION.pack(*step) for step in steps)


def lock(machine_name: str) -> None:
    machine = MACHINES.get(machine_name)
    # A 32-bit Python on a 64-bit kernel has other numbers.
    if machine is None or struct.calcsize("P") != 8:
        raise NoLockError(f"There is no lock for this kind of processor ({machine_name}).")
    steps = program(machine)
    code = ctypes.create_string_buffer(steps)
    described = struct.pack("HP", len(steps) // _INSTRUCTION.size, ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(*map(ctypes.c_ulong, (_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))) or libc.syscall(
        *map(ctypes.c_long, (machine.seccomp, _SET_MODE_FILTER, _ON_ALL_THREADS)), described
    ):
        raise NoLockError(f"The kernel refused the lock: {os.strerror(ctypes.get_errno())}.")


def prove() -> None:
    for name, attempt in _ATTEMPTS.items():
        try:
            attempt()
        except OSError as error:
            if error.errno == errno.EPERM:
                continue
        raise NoLockError(f"The lock does not hold: the twin could still try to {name}.")
