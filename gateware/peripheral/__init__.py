"""An engine as a peripheral of any SoC: it reads blocks over Wishbone, one job at a time.

A job is whole blocks at any byte address. The core gets a port word a cycle if the bus keeps up.
soc/peripheral/ has the driver.
"""

from litex.gen import LiteXModule
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSRField, CSRStatus, CSRStorage
from litex.soc.interconnect.csr_eventmanager import EventManager, EventSourcePulse
from litex.soc.interconnect.stream import ClockDomainCrossing, Endpoint
from migen import FSM, Cat, ClockDomainsRenamer, If, Memory, Mux, NextState, NextValue, Signal

from hashsoc.gateware.core.layouts import COUNT_BITS, RESULT_BITS, by_mode, final_word
from hashsoc.gateware.engine import build_engine
from hashsoc.gateware.family import Engine
from hashsoc.gateware.logic import Value, index_bits
from hashsoc.gateware.pad.short import ShortPadder
from hashsoc.gateware.peripheral.reader import BusReader


class HashPeripheral(LiteXModule):
    """`bus` is the master, of `bus_bits`. The engine itself runs in `clock_domain`."""

    def __init__(self, engine: Engine, bus_bits: int, clock_domain: str = "sys") -> None:
        self.engine = engine
        self.bus = wishbone.Interface(data_width=bus_bits, address_width=32, addressing="word")
        self._add_registers()

        core = build_engine(engine, engine.port_bits())
        self.core = ClockDomainsRenamer(clock_domain)(core)
        # LiteX's default depth of 4 is too little for a word a cycle.
        self.inward = ClockDomainCrossing(core.sink.description, "sys", clock_domain, depth=8)
        self.outward = ClockDomainCrossing(core.source.description, clock_domain, "sys")
        self.comb += self.inward.source.connect(core.sink), core.source.connect(self.outward.sink)
        self.reader = BusReader(self.bus, min(bus_bits, engine.port_bits()))
        self._run_jobs(self.inward.sink, self.outward.source)
        self._keep_result(self.outward.source)

    def _add_registers(self) -> None:
        def setting(name: str, description: str) -> Value:
            return CSRStorage(32, name=name, description=description)

        self.address = setting("address", "Bus address of the job's first byte.")
        self.blocks = setting("blocks", "Number of blocks in the job; may be 0.")
        self.count_low = setting("count_low", "Message bits to the end of the job's first block.")
        self.count_high = setting("count_high", "Upper 32 bits of the count in `count_low`.")
        self.tweak = setting("tweak", "The `tweak` side band, which the family defines.")
        self.control = CSRStorage(
            name="control",
            description="Writing starts a job. Do not write any job register until `busy` is 0.",
            fields=[
                CSRField("lane", 8, description="Which of the messages in flight."),
                CSRField("mode", 8, description="The algorithm."),
                CSRField("first", description="The first block starts a message."),
                CSRField(
                    "last",
                    description="The last block ends the message; the job waits for the result.",
                ),
                CSRField("load", description="The blocks are a chaining value, salt or state."),
                CSRField("interrupt", description="Raise `done` when the job has ended."),
                CSRField("pad", description="The one block is a whole message; see `ending`."),
                CSRField("save", description="With `last`, the result is the lane's state."),
            ],
        )
        self.busy = CSRStatus(name="busy", description="A job is running.")
        self.errors = CSRStatus(
            32, name="errors", description="Counts reads that ended in a bus error."
        )
        self.ev = EventManager()
        self.ev.done = EventSourcePulse(name="done", description="A job has ended.")
        self.ev.finalize()

        self.result_next = CSRStatus(
            32, name="result_next", description="Each read gives the latest result's next word."
        )
        self.cycles_low = CSRStatus(32, name="cycles_low", description="Cycles since reset.")
        self.cycles_high = CSRStatus(32, name="cycles_high", description="Their upper 32 bits.")
        self.ending = CSRStorage(
            name="ending",
            description="With `pad`, the bytes after the message are replaced by padding.",
            fields=[
                CSRField("bytes", 8, description="Of the message. Its padding must fit the block."),
                CSRField("algorithm", 8, description="The place in the engine's list."),
            ],
        )
        cycles = Cat(self.cycles_low.status, self.cycles_high.status)
        self.sync += cycles.eq(cycles + 1)

    def _run_jobs(self, sink: Endpoint, results: Endpoint) -> None:
        engine, job, reader = self.engine, self.control.fields, self.reader
        self.fsm = fsm = FSM()
        start = fsm.ongoing("IDLE") & self.control.re
        remaining, count = Signal(32, name="remaining"), Signal(COUNT_BITS, name="count")
        block_bytes = by_mode(engine, [a.block_bytes for a in engine.algorithms], job.mode)
        block_ends = self._gather_words(sink)

        side_band = {"lane": job.lane, "mode": job.mode, "load": job.load, "save": job.save}
        side_band |= {"count": count, "tweak": self.tweak.storage}
        self.comb += [
            [getattr(sink, name).eq(v) for name, v in side_band.items() if hasattr(sink, name)],
            sink.first.eq(job.first & (remaining == self.blocks.storage)),
            sink.last.eq(job.last & (remaining == 1)),
            reader.address.eq(self.address.storage),
            reader.blocks.eq(self.blocks.storage),
            reader.block_bytes.eq(block_bytes),
            self.busy.status.eq(~fsm.ongoing("IDLE") | start),
        ]
        self.sync += If(self.bus.cyc & self.bus.err, self.errors.status.eq(self.errors.status + 1))

        fsm.act(
            "IDLE",
            NextValue(remaining, self.blocks.storage),
            NextValue(count, Cat(self.count_low.storage, self.count_high.storage)),
            If(
                start,
                If(self.blocks.storage, reader.start.eq(1), NextState("FEED")).Else(
                    NextState("DONE")
                ),
            ),
        )
        job_ends = block_ends & (remaining == 1)
        fsm.act(
            "FEED",
            reader.source.ready.eq(~sink.valid | (sink.ready & ~job_ends)),
            If(
                sink.valid & sink.ready & block_ends,
                NextValue(count, count + (reader.block_bytes << 3)),
                NextValue(remaining, remaining - 1),
                If(job_ends, If(job.last, NextState("RESULT")).Else(NextState("DONE"))),
            ),
        )
        fsm.act("RESULT", If(results.valid & results.last, NextState("DONE")))
        fsm.act(
            "DONE", reader.stop.eq(1), self.ev.done.trigger.eq(job.interrupt), NextState("IDLE")
        )

    def _gather_words(self, sink: Endpoint) -> Value:
        """Pads the reader's words and shifts them into `sink`.

        Returns a signal that is set while `sink` holds the last word of a block.
        """
        engine, job, ending = self.engine, self.control.fields, self.ending.fields
        read, bits = self.reader.source, len(self.reader.source.data)
        position = Signal(index_bits(8 * engine.block_bytes // bits), name="position")
        data, block_ends = Signal(bits, name="job_word"), Signal(name="block_ends")
        final = position == final_word(engine, bits, job.mode)
        part_mask = len(sink.data) // bits - 1

        self.padder = ShortPadder(engine, ending.algorithm, ending.bytes, position, read.data)
        self.comb += data.eq(Mux(job.pad, self.padder.word, read.data))
        self.sync += [
            If(sink.ready, sink.valid.eq(0)),
            If(
                read.valid & read.ready,
                sink.data.eq(Cat(sink.data, data)[bits:]),
                sink.valid.eq((position & part_mask) == part_mask),
                block_ends.eq(final),
                position.eq(Mux(final, 0, position + 1)),
            ),
        ]
        return block_ends

    def _keep_result(self, results: Endpoint) -> None:
        engine = self.engine
        state_bits = 8 * engine.core.state_bytes * engine.ctx
        words = max(state_bits, *(a.digest_bits for a in engine.algorithms)) // RESULT_BITS
        memory = Memory(RESULT_BITS, words, name="result_words")
        writer = memory.get_port(write_capable=True, async_read=True)
        reader = memory.get_port(async_read=True)
        self.specials += memory, writer, reader
        self.comb += [
            results.ready.eq(1),
            writer.we.eq(results.valid),
            writer.dat_w.eq(results.data),
            self.result_next.status.eq(reader.dat_r),
        ]
        self.sync += If(self.result_next.we, reader.adr.eq(reader.adr + 1))
        self.sync += If(results.valid, reader.adr.eq(0))
        self.sync += If(
            results.valid, writer.adr.eq(writer.adr + 1), If(results.last, writer.adr.eq(0))
        )
