"""A second process that runs Home Assistant's own engine, locked away and on a virtual clock."""
