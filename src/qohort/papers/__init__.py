"""The three reproductions. Each paper has a folder: its recipe as data, its experiments and its write-up."""
