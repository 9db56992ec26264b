"""Playing Rajas of the Ganges."""
