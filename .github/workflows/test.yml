name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
    inputs:
      newest:
        description: Use the newest Home Assistant and Codex in place of the pinned ones
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    # The contained browser is Debian's build. The tests make namespaces and mounts, which a plain container refuses.
    container:
      image: debian:bookworm
      options: --privileged --init
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates curl git procps python3-pip
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Allow the user namespaces that the sandbox needs
        run: sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - if: inputs.newest
        run: script/use-newest
      - run: npm test
