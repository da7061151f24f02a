"""Our structured solver: an interior-point method and a crossover on the one shape that both SVM forms have."""
