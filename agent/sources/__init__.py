"""One reader for each kind of chat or note."""
