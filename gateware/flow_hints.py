"""Endings of names by which the gateware asks something of the ECP5 flow. Needs no Migen."""

IN_CARRY = "_in_carry"
"""Ends the name of an adder's operand whose logic fits into an ECP5's carry cells.

Only a design with such a name goes through `soc/flow/ecp5/carry_cells.py`.
"""
UNCHECKED_RAM = "_no_collision"
"""Ends the name of a memory from which no word is used that was read while it was written.

Synthesis would otherwise put a register and a multiplexer on each bit, to define that case.
"""
