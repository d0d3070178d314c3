"""Lanes, and the messages that share them."""
