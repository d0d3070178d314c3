"""Hash cores and the parts around them. Knows no board and no SoC."""
