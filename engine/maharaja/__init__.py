"""Pre-Gunpowder Maharaja, by Rick Heli, in part reconstructed. Comments cite the rules of docs/maharaja-rules.md."""
