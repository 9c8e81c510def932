"""What the Bridge may see and do in Home Assistant, and the guards on it."""
