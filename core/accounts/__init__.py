"""Creates accounts, and manages their groups, invitations, login links and API tokens."""
