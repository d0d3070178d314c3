"""Runs cocotb's tests on an exported core in Icarus, where all state starts as X."""

import hashlib
import json
import logging
import os
import random
from itertools import count

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge, RisingEdge
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from hashsoc.gateware import catalogue
from hashsoc.gateware.bus.selection import select
from hashsoc.soc.export import export
from tests.models import model

MODULE = "my_core"
VARIABLE = "HASHSOC_BUS_CASE"
PERIOD_NS = 10


def exported(folder, engine, bus, algorithms=(), width=None, xof=False):
    options = {"bus": bus, "algorithms": algorithms, "width": width, "xof": xof}
    core = export(catalogue.find_engine(engine), name=MODULE, **options)
    core.write(folder)
    return core


def simulate(folder, cases, engine, bus, algorithms=(), width=None, only=None, xof=False):
    """Runs the cocotb tests of the modules in `cases`, or those whose names match `only`."""
    core, runner = exported(folder, engine, bus, algorithms, width, xof), get_runner("icarus")
    build = folder / "build"
    runner.build(sources=[folder / core.source], hdl_toplevel=MODULE, build_dir=build)
    described = json.dumps([str(folder), engine, bus, algorithms, xof])
    results = runner.test(
        [f"{__package__}.{name}" for name in cases.split()],
        MODULE,
        seed=1,
        test_filter=only,
        # Otherwise cocotb has pytest rewrite the assertions of every module, which takes seconds.
        extra_env={VARIABLE: described, "COCOTB_REWRITE_ASSERTION_FILES": "*_cases.py"},
    )
    ran, failed = get_results(results)
    assert ran and not failed


class Harness:
    """Within the simulator: the core's clock and reset, and what it must compute."""

    def __init__(self, dut):
        self.folder, engine, self.bus, algorithms, xof = json.loads(os.environ[VARIABLE])
        self.selection = select(catalogue.find_engine(engine), algorithms, xof)
        self.offers, self.lanes = self.selection.offers, self.selection.engine.lanes
        self.block_bytes = max(offer.algorithm.block_bytes for offer in self.offers)
        self.dut, self.random = dut, random.Random(1)
        wishbone = self.bus == "wishbone"
        self.clock = dut.wb_clk_i if wishbone else dut.aclk
        self.reset_port, self.reset_level = (dut.wb_rst_i, 1) if wishbone else (dut.aresetn, 0)
        logging.getLogger(f"cocotb.{MODULE}").setLevel(logging.ERROR)
        if hasattr(dut, "output_bytes"):
            dut.output_bytes.value = 0
        Clock(self.clock, PERIOD_NS, "ns").start(start_high=False)

    async def reset(self):
        """For one rising edge of the clock."""
        await FallingEdge(self.clock)
        self.reset_port.value = self.reset_level
        await RisingEdge(self.clock)
        await FallingEdge(self.clock)
        self.reset_port.value = 1 - self.reset_level

    def message(self, size):
        """Returns an algorithm's number and random bytes."""
        return self.random.randrange(len(self.offers)), self.random.randbytes(size)

    def digest(self, number, data, size=0):
        """Or `size` bytes of output. It is `hashlib`'s for SHAKE, and else the model's."""
        offer = self.offers[number]
        bits = 8 * size or offer.digest_bits
        if offer.name.startswith("shake"):
            return hashlib.new(offer.name.replace("shake", "shake_"), data).digest(bits // 8)
        options = {} if bits == offer.algorithm.usual_bits else {"length": bits}
        return model(offer.algorithm.name).digest(data, **options)

    def pauses(self, share):
        """For a channel of a bus model: whether it stalls, in each cycle."""
        noise = random.Random(self.random.random())
        return (noise.random() < share for _ in count())


case = cocotb.test(timeout_time=5_000_000, timeout_unit="ns")
