"""Mistakes in the own exercises of 13_capstone: (text of the worked answer, replacement, words)."""

MISTAKES = {
    "capstone_allocate": [
        (
            "episode_spread / seed_spread",
            "seed_spread / episode_spread",
            "The spreads have changed places. Noisier episodes should call for more of them.",
        ),
        (
            "training_time / episode_time",
            "episode_time / training_time",
            "The times have changed places. Dearer training should call for more episodes a seed.",
        ),
        (
            "episode_spread / seed_spread",
            "np.sqrt(episode_spread / seed_spread)",
            "Standard deviations are used as variances. Which of the two adds up?",
        ),
        (
            "training_time + episodes * episode_time",
            "training_time",
            "Training takes all of the time, and none is left for the test episodes.",
        ),
        (
            "seed_spread**2 / seeds",
            "seed_spread**2 / (seeds * episodes)",
            "The error treats all episodes as independent. Those of one seed share that seed's luck.",
        ),
        (
            "episode_spread**2 / (seeds * episodes)",
            "episode_spread**2 / episodes",
            "The episodes' luck is averaged over one seed's episodes only. How many are there in all?",
        ),
        (
            "np.sqrt(variance)",
            "variance",
            "The error is a variance. A standard error is a standard deviation.",
        ),
    ],
}
