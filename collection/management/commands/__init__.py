"""The commands that import a file, undo an import and export a file."""
