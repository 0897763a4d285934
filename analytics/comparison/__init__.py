"""The benchmark inside the app: for one learner, and for the whole site."""
