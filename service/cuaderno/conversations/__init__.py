"""What was said in a scope's threads, indexed and searched."""
