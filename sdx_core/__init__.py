"""SDx: one diagnostic question about one tumour, answered from its expression file."""

__version__ = "0.1.1"
