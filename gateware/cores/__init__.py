"""The hardware of each family, in Migen."""
