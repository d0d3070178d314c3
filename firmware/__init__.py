"""C sources of the firmware, shipped so that an installed hashsoc can build them."""
