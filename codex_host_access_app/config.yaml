name: Codex Host Access
version: 0.2.0
slug: codex_host_access
description: "Lets Codex Bridge run commands as root on this machine. Read the documentation first."
arch:
  - amd64
  - aarch64
stage: experimental
boot: manual_only
# The host's own process 1 reaps what commands leave behind.
init: false
timeout: 15
# Takes effect only with Protection mode off.
host_pid: true
apparmor: false
privileged:
  - SYS_ADMIN
  - SYS_PTRACE
discovery:
  - codex_bridge
# A restored App makes a new key, so consent to the old one lapses.
backup_exclude:
  - "*_codex_host_access/key*"
