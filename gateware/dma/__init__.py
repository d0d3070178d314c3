"""The descriptor DMA, which feeds engines from the message buffer. docs/dma.md is its guide.

    sys                  dma                              engine
    control ─► batch ─►  walker ─► banks ─► (buffer) ─►   checksum, core
       ▲         ▲                                            │
       └─ events ┴────────── (buffer) ◄───────────────────  results

A *channel* is one port of an engine, with its own walker, checksum and result writer.
"""
