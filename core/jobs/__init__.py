"""The queue, the scheduler, the workers, and the work that they do."""
