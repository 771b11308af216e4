"""Mistakes in the exercises of 13_capstone: (text of the answer, its replacement, words)."""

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
            "The error treats all episodes as independent. Those of one seed share that "
            "seed's luck.",
        ),
        (
            "episode_spread**2 / (seeds * episodes)",
            "episode_spread**2 / episodes",
            "The episodes' luck is averaged over one seed's episodes only. How many are "
            "there in all?",
        ),
        (
            "np.sqrt(variance)",
            "variance",
            "The error is a variance. A standard error is a standard deviation.",
        ),
        (
            "episode_spread / seed_spread",
            "episode_spread**2 / seed_spread**2",
            "The number of episodes grows with the ratio of the variances. Does your square "
            "root cover them too?",
        ),
        (
            "episode_spread / seed_spread * np.sqrt(training_time / episode_time)",
            "(episode_spread / seed_spread * np.sqrt(training_time / episode_time)) ** 2",
            "This is the square of the best number of episodes.",
        ),
        (
            "np.sqrt(training_time / episode_time)",
            "training_time / episode_time",
            "The number of episodes grows in proportion to the training time. Does your "
            "square root cover the times too?",
        ),
        (
            "episode_spread / seed_spread * np.sqrt(training_time / episode_time)",
            "1 / (episode_spread / seed_spread * np.sqrt(training_time / episode_time))",
            "The number of episodes is upside down. Noisier episodes and dearer training "
            "should both raise it.",
        ),
        (
            "episode_spread / seed_spread * np.sqrt(training_time / episode_time)",
            "training_time / episode_time",
            "The time is shared equally between training and testing. The best share depends "
            "on the spreads.",
        ),
        (
            "episode_spread / seed_spread * np.sqrt(training_time / episode_time)",
            "1.0",
            "One episode for each seed is best only if training is free. Minimise the "
            "variance over E.",
        ),
        (
            "total_time / (training_time + episodes * episode_time)",
            "(total_time - episodes * episode_time) / training_time",
            "The test episodes are paid for once. Every seed has E of its own.",
        ),
        (
            "training_time + episodes * episode_time",
            "training_time + episode_time",
            "Each seed is given the time for one episode, but it runs E of them.",
        ),
        (
            "training_time + episodes * episode_time",
            "episodes * (training_time + episode_time)",
            "Training is paid for in every episode. A seed is trained once.",
        ),
        (
            "    variance = ",
            "    seeds = np.floor(seeds)\n    variance = ",
            "The number of seeds is rounded. Treat it as a real number.",
        ),
        (
            "np.sqrt(variance)",
            "seed_spread / seeds**0.5 + episode_spread / (seeds * episodes) ** 0.5",
            "Two standard errors are added. It is variances that add.",
        ),
        (
            "_spread**2",
            "_spread",
            "The error uses the spreads as variances. They are standard deviations.",
        ),
        (
            " + episode_spread**2 / (seeds * episodes)",
            "",
            "The error leaves out the episodes' luck.",
        ),
        (
            "episode_spread**2 / (seeds * episodes)",
            "episode_spread**2 / seeds",
            "The error does not fall with more episodes. How many draws of their luck are "
            "averaged?",
        ),
        (
            "np.sqrt(variance)",
            "np.sqrt(variance / seeds)",
            "The error is divided by √N twice. Your variance is already that of the mean.",
        ),
        (
            "np.sqrt(variance)",
            "np.sqrt(variance * seeds)",
            "This is the spread of one seed's mean. The error is that of the mean of all seeds.",
        ),
    ],
    "capstone_trial": [
        (
            "dynamics(x, u) + push",
            "dynamics(x + push, u)",
            "The push goes through the dynamics. Add it after the step.",
        ),
        (
            "total = total + cost(x, u)",
            "total = cost(x, u)",
            "Only the last step's cost is returned. Add up those of all steps.",
        ),
        (
            "controller(x, t)",
            "controller(starts, t)",
            "The controller always sees the starts. Give it the latest states.",
        ),
        (
            "dynamics(x, u)",
            "dynamics(starts, u)",
            "Every step begins at the starts. Step from the latest states.",
        ),
        (
            "dynamics(x, u)",
            "x + dynamics(x, u)",
            "`dynamics` returns the next states, and not their change.",
        ),
        (
            "dynamics(x, u)",
            "dynamics(x, controller(x, t))",
            "The dynamics get the controls before they are clipped.",
        ),
        (
            "x = dynamics(x, u) + push",
            "x, u = dynamics(x, u) + push, controller(x, t)",
            "The cost sees the controls before they are clipped.",
        ),
        ("-limit, limit", "-1, 1", "The controls are clipped to ±1. Use `limit`."),
        ("-limit, limit", "None, limit", "The controls are clipped only from above."),
        (
            "enumerate(pushes)",
            "enumerate(pushes, 1)",
            "The steps are counted from 1. The first has t = 0.",
        ),
        (
            "enumerate(pushes)",
            "enumerate(pushes[:-1])",
            "The last step is missing. Take one for each entry of `pushes`.",
        ),
        (" + push  #", " + pushes[0]  #", "Every step gets the first push."),
        (
            "return total",
            "return total / len(pushes)",
            "This is the mean cost of a step. Return the total.",
        ),
    ],
    "capstone_contest": [
        (
            "np.stack(by_seed, axis=1)",
            "np.reshape(by_seed, (len(methods), len(seeds), -1))",
            "The table is reshaped, which mixes up methods and seeds. Exchange its axes instead.",
        ),
        (
            "train(method, seed)",
            "train(method, seeds[0])",
            "Each method is trained with the first seed only. Train it again for each seed.",
        ),
        (
            "train(method, seed)",
            "method",
            "The referee is given the method. Train it first, to get a controller.",
        ),
        (
            "train(method, seed)",
            "train(methods.index(method), seed)",
            "`train` is given a method's position in the list. Give it the method.",
        ),
        (
            "np.stack(by_seed, axis=1)",
            "np.transpose(by_seed)",
            "All three axes are reversed. The result is (methods, seeds, episodes).",
        ),
        (
            "np.stack(by_seed, axis=1)",
            "np.stack(by_seed, axis=-1)",
            "The seeds are on the last axis. The result is (methods, seeds, episodes).",
        ),
        (
            "np.stack(by_seed, axis=1)",
            "np.stack(by_seed, axis=1).mean(axis=-1)",
            "The episodes are averaged. Return the cost of each.",
        ),
    ],
    "capstone_interval": [
        (
            "by_seed[picks].mean(axis=1)",
            "by_seed[picks]",
            "These are percentiles of the picked seeds. First take the mean of each resample.",
        ),
        (
            "by_seed[picks].mean(axis=1)",
            "by_seed[picks].mean(axis=0)",
            "The mean runs down the columns of `picks`. Each row is one resample.",
        ),
        (
            "by_seed[picks].mean(axis=1)",
            "costs[picks].mean(axis=1)",
            "Each resample gives one mean for every episode. Average over the episodes too.",
        ),
        (
            "by_seed[picks].mean(axis=1)",
            "costs[picks].mean(axis=2)[0]",
            "Only the first resample is used, and its seeds are not averaged.",
        ),
        (
            "by_seed[picks].mean(axis=1)",
            "costs",
            "These are percentiles of single episodes. Use the means of the resamples.",
        ),
        (
            "by_seed[picks].mean(axis=1)",
            "[by_seed[np.unique(row)].mean() for row in picks]",
            "A seed that is picked twice counts once. It must count as often as it is picked.",
        ),
        (
            "costs.mean(axis=1)",
            "costs.ravel()",
            "`picks` is used to choose single episodes. It chooses whole rows of `costs`.",
        ),
        (
            "np.percentile(means, [2.5, 97.5])",
            "means.mean() + np.array([-1.96, 1.96]) * means.std()",
            "This interval assumes a Gaussian. Take percentiles of the means.",
        ),
        (
            "[2.5, 97.5]",
            "[2.5, 95]",
            "The upper end is the 95th percentile. It should leave out 2.5%, as the lower does.",
        ),
    ],
    "capstone_wins": [
        (
            "((own < other) + 0.5 * (own == other)).mean(axis=2)",
            "(own < other).mean(axis=2) + 0.5 * np.eye(len(costs))",
            "Only the diagonal gets half wins. A tie between two methods is half a win too.",
        ),
        (
            "((own < other) + 0.5 * (own == other)).mean(axis=2)",
            "(own <= other).mean(axis=2) - 0.5 * np.eye(len(costs))",
            "A tie between two methods counts as a whole win. It is half of one.",
        ),
        (
            ".mean(axis=2)",
            ".sum(axis=2) / len(costs)",
            "The wins are divided by the number of methods. Divide by the number of episodes.",
        ),
        (
            "own, other = ",
            "costs = np.sort(costs)\n    own, other = ",
            "The costs are sorted first. Compare the two methods in the same episode.",
        ),
        (
            "costs[:, None], costs[None]",
            "costs.T[:, None], costs.T[None]",
            "Episodes are compared with each other. The methods are the rows.",
        ),
    ],
    "capstone_front": [
        (
            "(other < own).any(axis=2)",
            "~np.eye(len(points), dtype=bool)",
            "Two equal rows rule each other out. To dominate, a row must be better somewhere.",
        ),
        (
            "~dominated_by.any(axis=1)",
            "~dominated_by.all(axis=1)",
            "Every method is kept. One other that dominates it is enough to rule a method out.",
        ),
        (
            "~dominated_by.any(axis=1)",
            "np.flatnonzero(~dominated_by.any(axis=1))",
            "These are the numbers of the rows. Return one boolean for each row.",
        ),
        (
            "~dominated_by.any(axis=1)",
            "points[~dominated_by.any(axis=1)]",
            "These are the rows themselves. Return one boolean for each row.",
        ),
        (
            "~dominated_by.any(axis=1)",
            "~dominated_by[:, -1]",
            "Only the comparison with the last row counts. Is a flag overwritten in a loop?",
        ),
        (
            "~dominated_by.any(axis=1)",
            "points.sum(axis=1) == points.sum(axis=1).min()",
            "The objectives are added up. Compare them one by one.",
        ),
        (
            "points[None], points[:, None]",
            "points[None, :, :2], points[:, None, :2]",
            "Only the first two columns are compared. There may be any number.",
        ),
    ],
}
