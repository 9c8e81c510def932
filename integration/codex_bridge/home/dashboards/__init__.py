"""Whole dashboards, and what can be put on one."""
