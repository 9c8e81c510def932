name: Codex Bridge
version: 0.1.0
slug: codex_bridge
description: "OpenAI Codex inside Home Assistant: sandboxed, and asking before it acts."
arch:
  - amd64
  - aarch64
stage: experimental
timeout: 30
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
