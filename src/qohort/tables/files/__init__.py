"""From a file or DataFrame to named columns of raw cells."""
