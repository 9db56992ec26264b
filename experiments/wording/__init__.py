"""Figures and tables as people read them: in sentences, on a terminal and in a spreadsheet."""
