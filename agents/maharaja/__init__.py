"""What agents know about Maharaja."""
