"""The pages for editing, deck options, recent changes, importing, exporting and deleting an account."""
