#!/bin/sh
# Process 1 of the arm64 guest, whose files are all in memory.
export PATH=/usr/local/bin:/usr/sbin:/usr/bin
if [ $# = 0 ]; then
  # Bubblewrap cannot pivot away from the kernel's first root.
  mkdir -p /new && mount --bind / /new && cd /new && mount --move . / && exec chroot . /init moved
fi
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
mount -t securityfs none /sys/kernel/security
mount -t tmpfs none /tmp
ip link set lo up
{
  node /job/run.mjs
  echo "Guest result: $?"
} 2>&1 | cat
echo o >/proc/sysrq-trigger
sleep 60
