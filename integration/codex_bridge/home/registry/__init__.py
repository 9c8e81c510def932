"""Housekeeping of Home Assistant's registries."""
