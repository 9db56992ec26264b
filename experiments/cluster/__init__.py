"""Running tasks on Ray's workers, and clearing up after a local Ray."""
