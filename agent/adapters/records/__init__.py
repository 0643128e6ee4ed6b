"""JSON values under a namespace and a key: a markdown page each, in a git repository of their own."""
