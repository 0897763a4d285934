"""Looking ahead: what a retention will cost, and plans for an exam, a holiday or a backlog."""
