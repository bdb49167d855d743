"""What surrounds the screens: the window, its sidebar and its status strip."""
