"""Support vector machines: their data, the ways to train them, and what training returns."""
