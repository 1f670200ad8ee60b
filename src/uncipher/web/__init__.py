"""The workbench: a page, and a server that puts the public API behind it."""
