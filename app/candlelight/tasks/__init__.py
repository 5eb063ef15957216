"""The kinds of step that a participant can meet."""
