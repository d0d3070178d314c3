"""The DMA as the firmware sees it."""

from collections.abc import Sequence

from litex.soc.interconnect.csr import AutoCSR, CSRField, CSRStatus, CSRStorage
from migen import Array, Cat, ResetInserter

from hashsoc.gateware.crossing import EventCounter, ResetBridge
from hashsoc.gateware.dma.channel import Slot
from hashsoc.gateware.dma.datapath import Datapath
from hashsoc.gateware.dma.descriptor import RING_BITS, SIZE_BITS
from hashsoc.gateware.logic import Logic


class Dma(Logic, AutoCSR):
    """Addresses are bytes into the buffer; those read from are multiples of the engine's port."""

    def __init__(self, slots: Sequence[Slot], address_bits: int, row_bits: int) -> None:
        domains = ["dma", *(slot.domain for slot in slots)]
        datapath = Datapath(slots, address_bits, row_bits)
        self.submodules.datapath = ResetInserter(["sys", *domains])(datapath)

        self._add_reset(domains)
        self._add_descriptor(address_bits)
        self._add_events()
        self._add_counters()

    def _add_descriptor(self, address_bits: int) -> None:
        def register(name: str, bits: int, description: str) -> CSRStorage:
            return CSRStorage(bits, name=name, description=description)

        self.address = register("address", address_bits, "Where the first block starts.")
        self.size = register("size", SIZE_BITS, "Bytes to read: whole blocks, padding included.")
        self.bits = register("bits", SIZE_BITS + 3, "How many of their bits are message.")
        self.count = register("count", 64, "Message bits before these, for cores that count.")
        self.tweak = register("tweak", 32, "Goes with every block, for cores that take one.")
        self.chain = register("chain", address_bits, "Where the block for `load` lies.")
        self.result = register("result", address_bits, "Where the result of `last` goes.")
        self.push = CSRStorage(
            name="push",
            description="Writing queues the descriptor. A lane holds two.",
            fields=[
                CSRField("lane", 8, description="Numbered through all the engines."),
                CSRField("mode", 4, description="Selects the algorithm."),
                CSRField("ring", RING_BITS, description="Reading wraps within 2^ring bytes."),
                CSRField("first", description="The first block starts a message."),
                CSRField("last", description="The last block ends a message."),
                CSRField("load", description="Send the block at `chain` first."),
            ],
        )
        self.pushing = CSRStatus(name="pushing", description="Leave the descriptor alone.")

        descriptor = self.datapath.descriptors
        for name in ("address", "size", "bits", "count", "tweak", "chain", "result"):
            self.comb += getattr(descriptor, name).eq(getattr(self, name).storage)
        for field in self.push.fields.fields:
            self.comb += getattr(descriptor, field.name).eq(field)
        self.comb += descriptor.valid.eq(self.push.re | self.pushing.status)
        self.sync += self.pushing.status.eq(
            descriptor.valid & ~descriptor.ready & ~self.clear.storage
        )

    def _add_events(self) -> None:
        self.event = CSRStatus(
            name="event",
            description="The oldest event.",
            fields=[
                CSRField("lane", 8, description="Whose descriptor."),
                CSRField("result", description="Its result is stored; else, it has been read."),
                CSRField("valid", description="There is an event."),
                CSRField("length", SIZE_BITS, description="Whole message bytes read."),
            ],
        )
        self.checksum = CSRStatus(
            32, name="checksum", description="Their CRC-32. Reading drops the event."
        )

        events = self.datapath.events
        self.comb += [
            [field.eq(getattr(events, field.name)) for field in self.event.fields.fields],
            self.checksum.status.eq(events.checksum),
            events.ready.eq(self.checksum.we),
        ]

    def _add_reset(self, domains: Sequence[str]) -> None:
        self.clear = CSRStorage(name="clear", description="Holds DMA and engines in reset.")
        self.cleared = CSRStatus(
            name="cleared",
            description="How far `clear` has come.",
            fields=[
                CSRField("all", description="Every clock domain is in reset."),
                CSRField("any", description="Some clock domain is in reset."),
            ],
        )
        bridges = [ResetBridge(self.clear.storage, domain) for domain in domains]
        self.submodules += bridges
        for domain, bridge in zip(domains, bridges, strict=True):
            self.comb += getattr(self.datapath, f"reset_{domain}").eq(bridge.reset)
        taken = self.wire("taken", Cat(bridge.taken for bridge in bridges))
        self.comb += [
            self.datapath.reset_sys.eq(self.clear.storage),
            self.cleared.fields.all.eq(taken == 2 ** len(taken) - 1),
            self.cleared.fields.any.eq(taken != 0),
        ]

    def _add_counters(self) -> None:
        self.select = CSRStorage(8, name="select", description="The engine whose counters show.")
        self.blocks = CSRStatus(32, name="blocks", description="Blocks delivered.")
        self.stalls = CSRStatus(32, name="stalls", description="Cycles the engine had no room.")
        self.waits = CSRStatus(32, name="waits", description="Cycles spent waiting for the buffer.")

        channels = self.datapath.channels
        for register, events in (
            (self.blocks, [channel.block_read for channel in channels]),
            (self.stalls, [channel.stalled for channel in channels]),
            (self.waits, [channel.request & ~channel.grant for channel in channels]),
        ):
            counters = [EventCounter(event, 32, "dma", "sys") for event in events]
            self.submodules += counters
            self.comb += register.status.eq(Array(c.count for c in counters)[self.select.storage])
