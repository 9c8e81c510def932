name: Codex Bridge
version: 0.2.0
slug: codex_bridge
description: "OpenAI Codex inside Home Assistant: sandboxed, and asking before it acts."
arch:
  - amd64
  - aarch64
homeassistant: 2026.12.0
stage: experimental
timeout: 30
tmpfs: true
apparmor: true
# The App's own folder, not Home Assistant's configuration.
map:
  - app_config:rw
discovery:
  - codex_bridge
watchdog: http://[HOST]:[PORT:8766]/live
options:
  enable_mcp: false
  enable_local_mcp: false
  enable_stdio_mcp: false
  enable_browser: false
  max_parallel_turns: 3
  log_level: info
schema:
  enable_mcp: bool
  enable_local_mcp: bool
  enable_stdio_mcp: bool
  enable_browser: bool
  max_parallel_turns: int(1,16)
  log_level: list(debug|info|warn|error)
backup: hot
backup_pre: codex-bridge backup begin --data /data/bridge
backup_post: codex-bridge backup end --data /data/bridge
# Patterns match the end of a path. Most start at the App's own folder, which is named REPOSITORY_SLUG, or they could
# match a file in a workspace. A file that vanishes while its folder is copied fails the backup.
backup_exclude:
  # Its absence is how the Bridge knows that it was restored.
  - "*_codex_bridge/bridge/not-from-backup"
  - "*_codex_bridge/bridge/backup.sqlite.draft*"
  - "*_codex_bridge/bridge/bridge.lock"
  - "*_codex_bridge/bridge/mcp-servers.json.*"
  - "*_codex_bridge/bridge/audit/*.jsonl.*"
  - "*_codex_bridge/bridge/bridge.sqlite-shm"
  - "*_codex_bridge/bridge/bridge.sqlite.before-migration"
  # The snapshot holds the spool, whose files come and go.
  - "*_codex_bridge/bridge/spool"
  - "*_codex_bridge/bridge/uploads"
  - "*_codex_bridge/bridge/codex-requirements"
  - "*_codex_bridge/bridge/codex-shim"
  - "*_codex_bridge/bridge/codex-temp"
  - "*_codex_bridge/bridge/codex/AGENTS.override.md.*"
  - "*_codex_bridge/bridge/codex/auth.json.*"
  - "*_codex_bridge/bridge/codex/config.toml.*"
  - "*_codex_bridge/bridge/codex/*.sqlite*"
  - "*_codex_bridge/bridge/codex/*cache*"
  - "*_codex_bridge/bridge/codex/.tmp"
  - "*_codex_bridge/bridge/codex/log"
  - "*_codex_bridge/bridge/codex/shell_snapshots"
  - "*_codex_bridge/bridge/codex/thread-writer-locks"
  - "*_codex_bridge/bridge/codex/tmp"
  - "*_codex_bridge/workspaces/.proof"
  - "*_codex_bridge/workspaces/.scratch"
  - "*_codex_bridge/workspaces/*/.agents/.installing"
  # These match at any depth: the Bridge's drafts, and git's locks and drafts.
  - ".writing-????????-????-????-????-????????????"
  - ".git/*.lock"
  - ".git/refs/*/*.lock"
  - ".git/refs/*/*/*.lock"
  - ".git/objects/*.lock"
  - ".git/objects/tmp_*"
  - ".git/objects/*/tmp_*"
