"""What an administrator does under Settings: energy, integrations, and Home Assistant's own tools for models."""
