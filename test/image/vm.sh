# shellcheck shell=bash
# The virtual machine: Debian with AppArmor 3 and Docker, and no network device.

make_guest() {
  local root=$CACHE/guest
  rm -rf "$root" "$CACHE/guest.img"
  mmdebstrap --variant=essential --include=linux-image-6.12-cloud-amd64,initramfs-tools,kmod,apparmor \
    --include=docker.io,iproute2,mount,procps bookworm "$root"
  conda_into "$root" nodejs=24
  # The rest of the start-up comes with each job, so that changing it needs no new disk.
  printf '#!/bin/sh\nmkdir /job; tar -xf /dev/vdb -C /job; exec sh /job/init.sh\n' >"$root/init.sh"
  chmod 755 "$root/init.sh"
  cp "$root"/boot/vmlinuz-* "$CACHE/kernel"
  cp "$root"/boot/initrd.img-* "$CACHE/initrd"
  mke2fs -q -t ext4 -d "$root" "$CACHE/guest.img" 8G
  rm -rf "$root"
}

provide_guest() { cached make_guest "Making the guest"; }

# One process runs them all, so that they can share a started App.
bundle_scenarios() {
  {
    echo "import { runScenarios } from './test/image/guest/suite.ts'; await runScenarios({"
    for name; do echo "'$name': () => import('./test/image/scenarios/$name.ts'),"; done
    echo '});'
  } | node_modules/.bin/esbuild --bundle --format=esm --platform=node --log-level=warning \
    --banner:js="const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);"
}

# The scripted service takes its models from Codex, which a guest has only inside the App.
print_catalogue() {
  node --input-type=module --eval "import { bundledCatalogue } from './dev/service/model-catalogue.ts';
    console.log(JSON.stringify(bundledCatalogue()));"
}

# run_guest SCENARIO...
run_guest() {
  local image drives=()
  for image in "$JOB"/*.image.json; do
    drives+=(-drive "file=$CACHE/$(basename "$image" .image.json).img,format=raw,if=virtio,readonly=on")
  done
  bundle_scenarios "$@" >"$JOB/run.mjs"
  print_catalogue >"$JOB/models.json"
  cp test/image/guest/init.sh "$JOB"
  tar -cf "$CACHE/job.tar" -C "$JOB" .

  # qemu64 has no AVX or SSE4, like many users' virtual machines.
  boot x86_64 'root=/dev/vda rw console=ttyS0 init=/init.sh' -cpu qemu64 -kernel "$CACHE/kernel" -initrd "$CACHE/initrd" \
    -serial "file:$CACHE/console.log" -serial stdio -drive "file=$CACHE/guest.img,format=raw,if=virtio,snapshot=on" \
    -drive "file=$CACHE/job.tar,format=raw,if=virtio,readonly=on" "${drives[@]}"
}

# boot MACHINE KERNEL_ARGUMENTS QEMU_OPTION...: fails unless the guest reports success.
boot() {
  local status=0
  echo "Starting the $1 guest"
  : >"$CACHE/console.log"
  # Always emulated, because /dev/kvm can exist and not work.
  timeout --foreground 1800 "qemu-system-$1" -accel tcg -smp "${GUEST_CPUS:-2}" -m 3072 \
    -nic none -display none -monitor none -no-reboot "${@:3}" \
    -append "$2 loglevel=1 panic=-1 lsm=apparmor mitigations=off sysctl.kernel.printk_ratelimit=0" </dev/null |
    sed -u 's/\r$//' | tee "$CACHE/$1.log" || status=$?
  grep -qx 'Guest result: 0' "$CACHE/$1.log" && return
  if grep -q '^Guest result: ' "$CACHE/$1.log"; then
    echo "Checks failed in the $1 guest." >&2
  else
    echo "The $1 guest ended without a result: $(cause_of_end "$status")" >&2
    tail -n 40 "$CACHE/console.log" >&2
  fi
  return 1
}

# cause_of_end QEMU_STATUS
cause_of_end() {
  if (($1 == 124)); then
    echo "it ran for 30 minutes, and was stopped."
  elif (($1 > 128)); then
    echo "QEMU died of SIG$(kill -l "$1"). A SIGKILL may mean that this machine ran out of memory."
  elif (($1 > 0)); then
    echo "QEMU failed with status $1."
  else
    echo "it powered off or its kernel panicked, or QEMU was asked to stop. Its console follows."
  fi
}
