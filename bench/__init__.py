"""Measurements of the design, the models that they are held against, and their plots."""
