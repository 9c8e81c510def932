#!/usr/bin/env bash
# Usage: conformance-client.sh PORT URL
# The client that a conformance scenario runs. It hands the scenario to the test, and waits until that has played it.
# Every scenario has one waiting at once, so it is not Node.
set -eu
exec 3<>"/dev/tcp/127.0.0.1/$1"
printf '{"name":"%s","url":"%s","context":%s}\n' "$MCP_CONFORMANCE_SCENARIO" "$2" "${MCP_CONFORMANCE_CONTEXT:-null}" >&3
read -r _ <&3 || true
