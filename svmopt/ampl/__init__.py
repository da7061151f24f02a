"""An interpreter for AMPL's model, data and command languages. Knows nothing of SVMs."""
