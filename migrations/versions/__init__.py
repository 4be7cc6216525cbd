"""One file a revision, named after its four-digit id."""
