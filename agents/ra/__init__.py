"""Playing Ra."""
