# shellcheck shell=bash
# Source this file to use the programs that script/setup provided. They come before the machine's own.
CODEX_BRIDGE_TOOLS="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools"

export PATH="$CODEX_BRIDGE_TOOLS/node/bin:$CODEX_BRIDGE_TOOLS/venv/bin:$CODEX_BRIDGE_TOOLS/bubblewrap/bin:$PATH"
PATH="$PATH:$CODEX_BRIDGE_TOOLS/actionlint/bin:$CODEX_BRIDGE_TOOLS/nginx/bin"
# The headless shell is the same engine without the browser around it, and takes less CPU.
CHROMIUM="${CHROMIUM:-$(type -P chromium-headless-shell chromium chromium-browser google-chrome google-chrome-stable | head -n 1 || true)}"
export CHROMIUM
