"""What a user's program is linked with: start-up code, its terminal, and <hashsoc.h>."""
