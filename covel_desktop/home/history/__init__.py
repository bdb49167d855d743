"""What each change did, and the ways back."""
