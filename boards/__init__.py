"""One module a board, each with a `BOARD` that `find_board` finds by itself."""
