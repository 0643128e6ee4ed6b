"""`wikimem serve`: the page, the JSON API and the OpenAI-compatible endpoint."""
