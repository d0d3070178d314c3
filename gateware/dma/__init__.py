"""The descriptor DMA, which feeds engines from the message buffer."""
