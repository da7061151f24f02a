"""Files and generators that become a Dataset, and trained models saved with their preprocessing."""
