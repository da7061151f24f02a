"""The array route: exact training with no Pyomo model, for data of every shape."""
