"""AMPL's data syntax: a reader and a writer. Knows nothing of SVMs."""
