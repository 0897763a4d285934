"""The context models in the running app. Their formulas are in `scheduling.memory.context`."""
