"""What plays games to answer one question."""
