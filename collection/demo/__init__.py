"""The demo: a collection of real cards, and a simulated learner who has studied them."""
