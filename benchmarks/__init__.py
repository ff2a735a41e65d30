"""How fast irisassets is. Run `python -m benchmarks --help`; docs/performance.md has the figures."""
