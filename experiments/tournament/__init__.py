"""Playing a tournament: config, plan, schedule, batches, summary."""
