"""From a Pyomo model to a QP and back. Knows nothing of SVMs."""
