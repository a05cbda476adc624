"""One module for each kind of step. Executing a step records its turns, or raises `Stop`."""
