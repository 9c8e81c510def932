"""The home as it would be with a proposal's files in place. Nothing here writes."""
