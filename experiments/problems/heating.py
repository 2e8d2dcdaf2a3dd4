"""A problem for `sbst experiment`: which walls does a row of four heated rooms have?

A solution is the conductance of each room's outer wall, and then of the wall before each room. Its
value is how far its simulated temperatures are from the measured ones, negated.
"""

import json
import math
import sys

ROOMS, STEPS, STEP = 4, 240, 0.05
TRUE_WALLS = [0.31, 0.12, 0.22, 0.47, 0.83, 0.55, 0.68, 0.39]


def temperatures(walls: list[float]) -> list[float]:
    """Those of every room at every step. A stove behind the first wall goes on and off."""
    rooms, history = [20.0, 5.0, 15.0, 10.0], []
    for step in range(STEPS):
        outside, stove = 8 * math.sin(step / 25), 60.0 * (step % 80 < 40)
        inflows = [k * (a - b) for k, a, b in zip(walls[ROOMS:], [stove, *rooms], rooms)] + [0.0]
        rooms = [
            room + STEP * (inflows[at] - inflows[at + 1] + walls[at] * (outside - room))
            for at, room in enumerate(rooms)
        ]
        history += rooms
    return history


def main() -> None:
    measured = temperatures(TRUE_WALLS)
    print(json.dumps({"ready": True}), flush=True)
    for line in sys.stdin:
        error = math.dist(temperatures(json.loads(line)["evaluate"]), measured)
        print(json.dumps({"value": -error / math.sqrt(len(measured))}), flush=True)


if __name__ == "__main__":
    main()
