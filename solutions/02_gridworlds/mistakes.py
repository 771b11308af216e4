"""Mistakes in the own exercises of 02_gridworlds: (worked text, its replacement, words)."""

MISTAKES = {
    "grid_from_log": [
        (
            "if done or t_next != 0:",
            "if True:",
            "This is what the colleague's learner gives. Could each of its updates happen?",
        ),
        (
            "if done or t_next != 0:",
            "if (done := done or t_next == 0) or True:",
            "A flat battery is treated as the end of the game, but the game would have gone on.",
        ),
        (
            "if done or t_next != 0:",
            "if t_next != 0:",
            "The last row of every trial is dropped, so the reward for leaving G is never seen.",
        ),
        (
            "if done or t_next != 0:",
            "if (s_next := s_next if t_next else s) >= 0:",
            "At the end of a trial the robot is taken to have stayed put. The log does not say so.",
        ),
    ],
}
