"""Finished results on disk: run folders, and stores of them."""
