"""One reader a format. Each turns a `Piece` into numbered records, wherever its bytes came from."""
