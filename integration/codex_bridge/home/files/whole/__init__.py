"""Whole configuration files: read masked, replaced together, checked by Home Assistant, and taken back exactly."""
