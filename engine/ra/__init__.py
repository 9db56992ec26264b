"""Ra, by Reiner Knizia. Comments cite the numbered rules of docs/ra.md."""
