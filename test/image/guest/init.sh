# shellcheck shell=sh
# Process 1 of the guest.
export PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
mount -t securityfs none /sys/kernel/security
mount -t cgroup2 none /sys/fs/cgroup
mkdir -p /dev/shm
mount -t tmpfs none /dev/shm
mount --make-rshared /
ip link set lo up
modprobe overlay
# Docker gives up on containerd after a few seconds, which is too soon on a busy host.
until dockerd --bridge=none --iptables=false --ip-forward=false; do sleep 1; done &
{
  node /job/run.mjs
  echo "Guest result: $?"
} 2>&1 | cat >/dev/ttyS1
dmesg
echo o >/proc/sysrq-trigger
sleep 60
