"""A report inside a notebook."""

from html import escape


def framed(html: str, title: str) -> str:
    """In a frame of its own, so that the report's styles leave the notebook's alone."""
    style = "width: 100%; height: 46rem; border: 1px solid #dfe3e8"
    return f'<iframe title="{escape(title)}" sandbox style="{style}" srcdoc="{escape(html)}"></iframe>'
