"""Automations, scripts, scenes, templates and helpers in the home's YAML files, one item at a time."""
