"""What a chat model is asked for, and how its reply is checked. Nothing here sends."""
