"""A run's folder: its settings, data, weights and costs."""
