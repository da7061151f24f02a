"""One file a solver. Each has `solve(qp, settings) -> Answer`, and imports its library only when called."""
