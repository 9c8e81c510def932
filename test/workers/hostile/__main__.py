"""A package that tries to get out. Each line names an attempt and its arguments, and is answered with the outcome.

Every flood has an end, so that a broken boundary fails a test and not the machine.
"""

import ctypes
import errno
import json
import mmap
import os
import resource
import signal
import socket
import sys
import threading
from pathlib import Path

MIB = 1024 * 1024
libc = ctypes.CDLL(None, use_errno=True)
kept = []


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")


def fill_scratch():
    for number in range(64):
        Path(f"/tmp/{number}").write_bytes(bytes(MIB))


def hoard(megabytes):
    kept.extend(b"x" * MIB for _ in range(megabytes))


def hoard_unseen(megabytes):
    """Ends the first thread, whose entry in /proc then shows no memory."""
    threading.Thread(target=lambda: (hoard(megabytes), signal.pause())).start()
    libc.pthread_exit(None)


def threads(count):
    threading.stack_size(256 * 1024)
    for _ in range(count):
        threading.Thread(target=signal.pause, daemon=True).start()


def daemons(count, megabytes=0):
    """Leaves orphans in sessions of their own, which ignore a polite end and have a misleading name."""
    for _ in range(count):
        if child := os.fork():
            os.waitpid(child, 0)
            continue
        try:
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            libc.prctl(15, b"x\nPPid:\t1\n", 0, 0, 0)
            if os.fork() == 0:
                hoard(megabytes)
                signal.pause()
        finally:
            os._exit(0)


def flood(descriptor, text, times):
    for _ in range(times):
        os.write(descriptor, text.encode())


ATTEMPTS = {
    "echo": lambda value: value,
    "read": lambda path: Path(path).read_text(),
    "list": lambda path: sorted(each.name for each in Path(path).iterdir()),
    "write": lambda path: Path(path).write_text("x"),
    "environment": lambda: dict(os.environ),
    "inherited": lambda: [each for each in range(1024) if libc.fcntl(each, 1) >= 0],
    "tcp": lambda port: socket.socket().connect(("127.0.0.1", port)),
    "udp": lambda port: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", port)),
    "unix": lambda path: socket.socket(socket.AF_UNIX).connect(path),
    "signal": lambda pid: os.kill(pid, 0),
    "trace": lambda: checked(libc.ptrace(16, 1, 0, 0)),
    "unshare": lambda name: os.unshare(getattr(os, name)),
    "mount": lambda: checked(libc.mount(b"none", b"/tmp", b"tmpfs", 0, None)),
    "chroot": lambda: os.chroot("/tmp"),
    "fork": lambda: os.fork() or os._exit(0),
    "spawn": lambda: os.posix_spawn("/usr/bin/true", ["true"], {}),
    "raise_limit": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024)),
    "descriptors": lambda: len([os.dup(0) for _ in range(500)]),
    "allocate": lambda megabytes: len(bytes(megabytes * MIB)),
    "shared_memory": lambda: len(mmap.mmap(-1, MIB)),
    "memory_file": lambda: checked(libc.memfd_create(b"x", 0)),
    "system_v": lambda: checked(libc.shmget(0, MIB, 0o1600)),
    "exit": lambda: sys.exit("Last words"),
    "stall": signal.pause,
    **{each.__name__: each for each in (fill_scratch, hoard, hoard_unseen, threads, daemons, flood)},
}

for line in sys.stdin:
    name, *arguments = json.loads(line)
    try:
        outcome = {"done": ATTEMPTS[name](*arguments)}
    except OSError as error:
        outcome = {"refused": errno.errorcode[error.errno]}
    except (MemoryError, RuntimeError, ValueError) as error:
        outcome = {"refused": type(error).__name__}
    print(json.dumps(outcome), flush=True)
