name: Codex Bridge
