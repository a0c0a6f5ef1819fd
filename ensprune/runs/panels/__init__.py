"""How many members are needed: a diagnosis, what each price buys, and early exit."""
