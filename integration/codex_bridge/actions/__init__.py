"""The actions that automations and scripts call."""
