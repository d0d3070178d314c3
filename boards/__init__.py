"""Each module here describes one board in a constant `BOARD`. `find_board` discovers them."""
