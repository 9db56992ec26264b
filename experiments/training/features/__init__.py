"""The learner for a game whose playbook has `Features`."""
