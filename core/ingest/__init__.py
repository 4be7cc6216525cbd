"""From users' files to stored cycles."""
