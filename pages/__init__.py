"""One thin script a page: read the selection, call an action, draw."""
