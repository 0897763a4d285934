"""Tells a teacher how a class is doing. It reads only the cards that the teacher handed out."""
