"""Charts drawn with QPainter. Each one's numbers are also its accessible description."""
