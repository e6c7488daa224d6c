"""Running a thread: its inputs, its end, and the worker that runs what was submitted."""
