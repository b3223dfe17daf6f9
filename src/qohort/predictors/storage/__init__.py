"""The file that a model is saved in: one zip of a JSON document and arrays. See docs/saved-models.md."""
