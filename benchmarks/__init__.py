"""The figures of docs/figures.md. Run `python -m benchmarks --help`."""
