"""Figures in words and charts, for the window, the terminal and the exports alike."""
