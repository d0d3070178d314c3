"""The link protocol: transports, frames, retransmission, and requests by tag."""
