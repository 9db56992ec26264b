"""Stored experiments. Each plays games to answer one question, and gives a `Result`."""
