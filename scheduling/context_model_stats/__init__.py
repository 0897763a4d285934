"""This package stores and updates the records that the models in `scheduling.memory.context` work on."""
