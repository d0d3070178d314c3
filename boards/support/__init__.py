"""What all boards share: clocks, PHYs, parts, fitting, building and flashing."""
