"""Who trains when, and for how long: the one place that budgets time."""
