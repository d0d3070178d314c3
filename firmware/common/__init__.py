"""C that the firmware shares with the library of `add_hash_engine`."""
