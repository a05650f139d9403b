"""The two sides of benchmarks/painter.py, and the random-weight models that both are given."""
