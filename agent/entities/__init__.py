"""Entity cards: what the wiki knows of each person, project and system."""
