"""The commands that add users, print login links, and migrate, back up and restore the site."""
