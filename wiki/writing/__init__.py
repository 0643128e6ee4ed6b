"""Changing the checkout so that neither a crash nor another writer loses anything."""
