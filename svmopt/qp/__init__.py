"""Quadratic programs as matrices: solving them, and certifying the answer. Knows nothing of SVMs."""
