"""The example of 04b_kl: where should a robot pass a pillar?"""

import numpy as np
from scipy.special import softmax

PLACES = np.linspace(-4, 4, 401)  # m to the right of the straight line
SPACING = PLACES[1] - PLACES[0]
HABIT = softmax(-(PLACES**2) / 2)  # the probabilities of N(0, 1)
COSTS = 10 * np.exp(-((PLACES + 0.1) ** 2) / (2 * 0.4**2)) + PLACES**2  # a collision, and a detour
