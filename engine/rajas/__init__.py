"""Rajas of the Ganges, by Inka and Markus Brand. Comments cite the numbered rules of docs/rajas.md."""
