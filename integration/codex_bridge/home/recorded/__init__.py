"""The recorder's rows, a bounded piece at a time. Home Assistant's own commands load a whole period at once."""
