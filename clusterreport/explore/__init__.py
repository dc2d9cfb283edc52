"""`study.explore()`: the state and its steps, what is shown of them, and the widgets."""
