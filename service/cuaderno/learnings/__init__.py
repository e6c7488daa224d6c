"""What outlives a task: promotion, reconciling, history and recall."""
