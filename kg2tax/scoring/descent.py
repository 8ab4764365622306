"""Minimises a smooth convex function. scipy.optimize would take longer to import than this runs."""

from collections.abc import Callable
from typing import Any


def accelerated_descent(scaled_gradient: Callable[[Any], Any], start: Any, steps: int) -> Any:
    """Nesterov's method. The gradient must be divided by a bound on the curvature."""
    solution = ahead = start
    for step in range(steps):
        previous, solution = solution, ahead - scaled_gradient(ahead)
        ahead = solution + step / (step + 3) * (solution - previous)
    return solution
