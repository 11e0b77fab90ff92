"""What tasks run on: threads or a cluster, a memory budget, progress, and a way to stop."""
