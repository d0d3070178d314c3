"""The profile `sha256-max` beside one core of this computer."""
