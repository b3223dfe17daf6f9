"""Ways of fitting that several models share."""
