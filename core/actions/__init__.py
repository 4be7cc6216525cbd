"""All that a person can read or do, written once for pages, API and command line."""
