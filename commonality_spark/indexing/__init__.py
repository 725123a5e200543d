"""An archive as numbered terms, which clustering and rules both start from."""
