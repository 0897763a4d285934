"""The models, accounts, jobs, write path, search and card rendering that the other apps build on."""
