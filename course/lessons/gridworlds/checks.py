"""The exercises of 02_gridworlds."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course.checks.compare import as_arrays, close, matches, need_shape
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Wrong
from course.lessons.gridworlds.deliveries import LARGEST_REWARD, MAPS, delivery
from course.lessons.gridworlds.solving import backup, best_q, evaluate
from course.lessons.gridworlds.trials import Row, record_trials
from lib import tabular
from lib.systems.gridworld import GridWorld

LIBRARY = ("lib.tabular",)
SIZES = ((3, 3), (4, 2), (1, 3), (9, 4))  # (S, A)
Function = Callable[..., Any]


def tiny(**more: Any) -> Case:
    """Two states: action 0 stays, and action 1 moves, though from state 1 only half the time."""
    P = np.array([[[1, 0], [0, 1]], [[0, 1], [0.5, 0.5]]])
    return {"P": P, "R": np.array([[1.0, -1], [4, 2]])} | more


def corridor(S: int, prize: float = 20, **more: Any) -> Case:
    """Action 0 stays and pays 1, action 1 moves on and pays 0. The last state pays a prize."""
    P = np.stack([np.eye(S), np.eye(S)[np.minimum(np.arange(S) + 1, S - 1)]], axis=1)
    R = np.tile([1.0, 0], (S, 1))
    R[-1] = prize
    return {"P": P, "R": R} | more


def drawn(rng: np.random.Generator, S: int, A: int, **more: Any) -> Case:
    return {"P": rng.dirichlet(np.full(S, 0.3), (S, A)), "R": rng.normal(size=(S, A))} | more


def leaking(case: Case) -> Case:
    """The same problem, where each step ends the episode with probability 0.1."""
    return case | {"P": 0.9 * case["P"]}


def best_values(P: np.ndarray, R: np.ndarray, gamma: float) -> np.ndarray:
    return best_q(P, R, gamma).max(axis=1)


def rationed(function: Function, calls: int, advice: str) -> Function:
    """A lent function that turns a loop without end into a message."""
    made = itertools.count(1)

    def lent(*arguments: Any, **keywords: Any) -> Any:
        if next(made) > calls:
            raise RuntimeError(f"Your loop has not stopped after {calls:,} rounds. {advice}")
        return function(*arguments, **keywords)

    lent.__doc__ = function.__doc__
    return lent


# grid_evaluate


def evaluate_visible() -> Iterator[Case]:
    yield tiny(policy=np.array([[0.25, 0.75], [0.6, 0.4]]), gamma=0.5)


def evaluate_hidden(rng: np.random.Generator) -> Iterator[Case]:
    yield tiny(policy=np.array([[0.0, 1], [1, 0]]), gamma=0.99)
    for (S, A), gamma in zip(SIZES, (0.9, 0.0, 0.5, 0.95), strict=True):
        yield drawn(rng, S, A, policy=rng.dirichlet(np.ones(A), S), gamma=gamma)
    yield leaking(drawn(rng, 4, 3, policy=rng.dirichlet(np.ones(3), 4), gamma=0.9))


def misapplied(how: Function) -> Function:
    """A mistake in the last line, given the matrix I - γ P_π and the vector R_π."""

    def mistake(P: np.ndarray, R: np.ndarray, policy: np.ndarray, gamma: float) -> np.ndarray:
        moves = np.einsum("sa,sat->st", policy, P)
        return how(np.eye(len(P)) - gamma * moves, (policy * R).sum(axis=1))

    return mistake


evaluate_judge = matches(
    evaluate,
    {
        "The policy is ignored: every action counts equally. Weigh each by its probability.": (
            lambda policy, **c: evaluate(**c, policy=np.full_like(policy, 1 / policy.shape[1]))
        ),
        "Only the likeliest action is used. Average over all actions, by their probabilities.": (
            lambda policy, **c: evaluate(**c, policy=np.eye(policy.shape[1])[policy.argmax(1)])
        ),
        "The rewards are averaged equally. They too must be weighed by the policy.": (
            lambda R, **c: evaluate(**c, R=0 * R + R.mean(axis=1, keepdims=True))
        ),
        "P_π is transposed. Its row is the state that you leave, its column the one you reach.": (
            misapplied(lambda matrix, pay: np.linalg.solve(matrix.T, pay))
        ),
        "This multiplies R_π by the matrix. V is the unknown: solve the system for it.": (
            misapplied(np.matmul)
        ),
        "The matrix has the wrong sign in front of γ P_π.": (
            misapplied(lambda matrix, pay: np.linalg.solve(2 * np.eye(len(pay)) - matrix, pay))
        ),
        "`1 - matrix` subtracts from a matrix full of ones. I is the identity matrix.": (
            misapplied(lambda matrix, pay: np.linalg.solve(matrix + 1 - np.eye(len(pay)), pay))
        ),
    },
    otherwise="These values do not satisfy V = R_π + γ P_π V. Is P_π an (S, S) matrix, with the "
    "action axis summed away? If you iterate, a γ of 0.99 needs over a thousand rounds.",
)


# grid_q


def q_visible() -> Iterator[Case]:
    yield tiny(V=np.array([10.0, 30]), gamma=0.5)


def q_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for S, A in SIZES:
        yield drawn(rng, S, A, V=5 * rng.normal(size=S), gamma=rng.uniform(0.6, 0.9))
    yield leaking(tiny(V=np.array([-3.0, 7]), gamma=0.9))


q_judge = matches(
    backup,
    {
        "The discount γ is missing.": lambda gamma, **c: backup(**c, gamma=1),
        "The reward is discounted too. γ multiplies only what comes after this step.": (
            lambda R, gamma, **c: backup(**c, R=gamma * R, gamma=gamma)
        ),
        "The reward of this step is missing.": lambda R, **c: backup(**c, R=0 * R),
        "This uses the value of the state that you are in. Use those of the next states.": (
            lambda P, R, V, gamma: R + gamma * V[:, None]
        ),
        "V meets the first axis of P. The next state is on the last: P[s, a, s'].": (
            lambda P, **c: backup(P.T, **c)
        ),
        "Only the likeliest next state is used. Weigh them all by their probabilities.": (
            lambda P, R, V, gamma: R + gamma * V[P.argmax(axis=2)]
        ),
        "This is the best Q of each state. Return the whole (S, A) table.": (
            lambda **c: backup(**c).max(axis=1)
        ),
    },
    otherwise="Q[s, a] is the reward plus γ times the mean of V over the next states.",
)


# grid_greedy


def share(best: np.ndarray, epsilon: float) -> np.ndarray:
    return epsilon / best.shape[1] + (1 - epsilon) * best / best.sum(axis=1, keepdims=True)


def ties(Q: np.ndarray, tol: float = 1e-9) -> np.ndarray:
    return tabular.greedy_actions(Q, tol=tol)


def greedy(Q: np.ndarray, epsilon: float = 0.0) -> np.ndarray:
    """greedy(Q, epsilon) -> policy"""
    return share(ties(Q), epsilon)


def greedy_visible() -> Iterator[Case]:
    Q = np.array([[1.0, 3, 2], [-1, -5, -1]])
    yield {"Q": Q, "epsilon": 0.0}
    yield {"Q": Q, "epsilon": 0.3}
    yield {"Q": np.array([[0.1 + 0.2, 0.3, 0.29]]), "epsilon": 0.0}


def greedy_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for S, A in (*SIZES, (2, 1)):
        for epsilon in (0.0, rng.uniform(0.2, 0.8), 1.0):
            yield {"Q": rng.integers(-2, 2, (S, A)) / 64, "epsilon": epsilon}


def explore_the_others(Q: np.ndarray, epsilon: float) -> np.ndarray:
    if ties(Q).all(axis=1).any():
        raise ValueError("where all actions tie, this mistake can take any form")
    return (1 - epsilon) * greedy(Q) + epsilon * share(~ties(Q), 0)


greedy_judge = matches(
    greedy,
    {
        "These are action numbers. Return (S, A) probabilities.": lambda Q, epsilon: Q.argmax(1),
        "Values that differ only by rounding must tie: 0.1 + 0.2 is not exactly 0.3. "
        "Count all within 1e-9 of the best.": lambda Q, epsilon: share(ties(Q, 0), epsilon),
        "One of the tied actions gets everything. Share it equally among the best.": (
            lambda Q, epsilon: share(np.eye(Q.shape[1])[Q.argmax(axis=1)], epsilon)
        ),
        "This prefers the lowest Q. Here rewards are maximised.": (
            lambda Q, epsilon: greedy(-Q, epsilon)
        ),
        "Each tied action gets the whole share, so a row sums to more than 1.": (
            lambda Q, epsilon: epsilon / Q.shape[1] + (1 - epsilon) * ties(Q)
        ),
        "ε is not used.": lambda Q, epsilon: greedy(Q),
        "ε and 1 - ε are swapped: ε is the chance of a random action.": (
            lambda Q, epsilon: greedy(Q, 1 - epsilon)
        ),
        "ε goes only to the other actions. A random pick may be a best one.": explore_the_others,
    },
    otherwise="Each row must sum to 1: ε spread over all actions, and 1 - ε over that row's best.",
)


# grid_policy_iteration


def with_parts(case: Case) -> Case:
    advice = "Does each round go on with the new policy, and stop once it no longer changes?"
    lent: dict[str, Function] = {"evaluate": evaluate, "backup": backup, "greedy": greedy}
    return {name: rationed(function, 200, advice) for name, function in lent.items()} | case


def policy_visible() -> Iterator[Case]:
    yield with_parts(tiny(gamma=0.9))
    yield with_parts(corridor(8, gamma=0.7))


def policy_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for S, A in SIZES:
        yield with_parts(drawn(rng, S, A, gamma=0.9))
    S = int(rng.integers(13, 16))  # if waiting resets the walk, news travels one state a round
    slow = corridor(S, gamma=0.9)
    slow["P"][:-1, 0] = np.eye(S)[0]
    yield with_parts(slow)


def best_policy(evaluate: Any, backup: Any, greedy: Any, P: Any, R: Any, gamma: float) -> Any:
    return greedy(best_q(P, R, gamma))


def policy_judge(case: Case, result: Any) -> None:
    (policy,) = as_arrays(result)
    P, R, gamma = case["P"], case["R"], case["gamma"]
    if policy.shape == (len(R),):
        raise Wrong("This has one number for each state. Return the policy, as `greedy` makes it.")
    need_shape("the policy", policy, R.shape)
    if not ((policy >= 0).all() and np.allclose(policy.sum(axis=1), 1, rtol=0, atol=1e-6)):
        raise Wrong("A policy's rows are probabilities that sum to 1.", show("got:", policy))
    earned, best = evaluate(P, R, policy, gamma), best_values(P, R, gamma)
    if close(earned, best):
        return
    uniform = np.full(R.shape, 1 / R.shape[1])
    if close(policy, uniform):
        diagnosis = "This is the random policy. Return the improved one, made with an ε of 0."
    elif close(policy, greedy(backup(P, R, evaluate(P, R, uniform, gamma), gamma))):
        diagnosis = (
            "The policy is improved only once. Evaluate the new one, and go on until nothing "
            "changes in any state."
        )
    elif (policy > 0).all():
        diagnosis = "Every action keeps some probability. Improve with an ε of 0."
    else:
        diagnosis = "This policy can still be improved. Go on until no state's choice changes."
    raise Wrong(diagnosis, show("it earns", earned), show("the best", best))


# grid_value_iteration


def with_backup(case: Case, tol: float) -> Case:
    advice = "Does each sweep start from the new values, and is the change compared with tol?"
    return {"backup": rationed(backup, 20_000, advice)} | case | {"tol": tol}


def value_visible() -> Iterator[Case]:
    yield with_backup(tiny(gamma=0.0), 0.01)
    yield with_backup(tiny(gamma=0.9), 0.01)
    yield with_backup(tiny(gamma=0.9) | {"R": np.array([[-1.0, -2], [-4, -3]])}, 0.01)
    apart = {"P": np.eye(3)[:, None], "R": np.array([[0.0], [0], [1]])}  # two settle at once
    yield with_backup(apart | {"gamma": 0.9}, 0.01)
    yield with_backup(apart | {"R": -apart["R"], "gamma": 0.9}, 0.01)


def value_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for (S, A), gamma in zip(SIZES, (0.5, 0.9, 0.8, 0.95), strict=True):
        yield with_backup(drawn(rng, S, A, gamma=gamma), 1e-3)
    yield with_backup(leaking(corridor(9, gamma=0.9)), 0.01)
    yield with_backup(tiny(gamma=0.995), 0.5)


def swept(backup: Any, P: np.ndarray, R: np.ndarray, gamma: float, tol: float) -> np.ndarray:
    return best_values(P, R, gamma)


def sweeps_behind(V: np.ndarray, P: np.ndarray, R: np.ndarray, gamma: float) -> int | None:
    """How many right sweeps from zero give these values, if any number does."""
    values = np.zeros(len(R))
    for count in range(1, 2001):
        values = backup(P, R, values, gamma).max(axis=1)
        if close(V, values, 1e-6):
            return count
    return None


def value_judge(case: Case, result: Any) -> None:
    (V,) = as_arrays(result)
    P, R, gamma, tol = case["P"], case["R"], case["gamma"], case["tol"]
    if V.shape == R.shape:
        raise Wrong("This is Q. Return V, with one number for each state.")
    need_shape("V", V, (len(R),))
    best = best_values(P, R, gamma)
    error = abs(V - best).max()
    if error <= tol + 2e-5 * abs(best).max():  # with room for float32
        return
    if not V.any():
        diagnosis = "These are the values from before the last sweep. Return the newest."
    elif close(V, R.max(axis=1)):
        diagnosis = (
            "It stops after one sweep. Is the change measured before V is replaced? Is it the "
            "largest over the states, by absolute size?"
        )
    elif count := sweeps_behind(V, P, R, gamma):
        diagnosis = (
            f"The sweeps are right, but they stop too soon, after {count}. A small change is not a "
            "small error: go on until the largest absolute change times γ / (1 - γ) is at most tol."
        )
    elif any(close(V, pick(backup(P, R, V, gamma), 1), 0.01) for pick in (np.mean, np.min, np.sum)):
        diagnosis = "A state's new value must be the largest of its Q-values."
    elif np.array_equal(V, V.round()):
        diagnosis = (
            "These values are all whole numbers. Are they action numbers from `argmax`, or kept in "
            "an array of integers?"
        )
    else:
        diagnosis = (
            "These values are not within tol of V*. Does each sweep replace V by the largest "
            "Q-value of each state, and does the bound with γ decide when to stop?"
        )
    raise Wrong(diagnosis, show("V should be", best), show("     but is", V))


# grid_deadline: judged by what the plan earns


def deadline_visible() -> Iterator[Case]:
    yield tiny(steps=4)
    yield corridor(4, prize=4.2, steps=4)


def deadline_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for (S, A), steps in zip(SIZES, (1, 6, 3, 12), strict=True):
        yield drawn(rng, S, A, steps=steps)
    yield leaking(corridor(5, steps=8))
    quitting = {"P": np.array([[[1.0], [0]]]), "R": np.array([[1.0, 1.5]])}  # action 1 ends it
    yield quitting | {"steps": 3}
    yield corridor(9, prize=3.01, steps=12)  # just worth the walk, but not with a discount


def deadline_judge(case: Case, result: Any) -> None:
    (plan,) = as_arrays(result)
    P, R, steps = case["P"], case["R"], case["steps"]
    need_shape("the plan", plan, (steps, len(R)))
    if not np.isin(plan, range(R.shape[1])).all():
        raise Wrong("The plan must hold action numbers, not values.", show("got:", plan))

    def first_regret(plan: np.ndarray) -> str | None:
        """The latest choice that another action beats, if the rest of the plan is followed."""
        earned = np.zeros(len(R))
        for t, actions in reversed(list(enumerate(plan.astype(int)))):
            options = backup(P, R, earned, 1)
            earned = options[np.arange(len(R)), actions]
            regret = options.max(axis=1) - earned
            if regret.max() > 1e-4:
                s = regret.argmax()
                return (
                    f"At step {t} in state {s}, your action {actions[s]} earns {earned[s]:.4g} "
                    f"from there on. Another earns {options[s].max():.4g}."
                )
        return None

    if (regret := first_regret(plan)) is None:
        return
    if first_regret(plan[::-1]) is None:
        diagnosis = "The rows are in reverse order. Row 0 is the first step, with most time left."
    elif (plan == plan[0]).all():
        diagnosis = "In this case every step has the same policy, but the time left matters."
    else:
        diagnosis = (
            "The plan leaves reward behind. After the last step all values are zero, each earlier "
            "step needs the best values of the one after it, and there is no discount."
        )
    raise Wrong(diagnosis, regret)


# grid_reward: judged by what the robot does


def reward_visible() -> Iterator[Case]:
    return ({"name": name, "turns": 0} for name in MAPS)


def reward_hidden(rng: np.random.Generator) -> Iterator[Case]:
    return ({"name": name, "turns": int(rng.integers(1, 4))} for name in ("rooms", "two ways"))


def reward_on_map(design: Function, name: str, turns: int) -> Any:
    task = delivery(name, turns)
    return design(task.P.copy(), task.distance.copy(), task.traps.copy())


def reward_judge(case: Case, result: Any) -> None:
    (R,), task = as_arrays(result), delivery(**case)
    need_shape("the reward table", R, task.P.shape[:2])
    if not (abs(R) <= LARGEST_REWARD).all():
        raise Wrong(f"Every reward must be a number within ±{LARGEST_REWARD:,.0f}.")
    for mode in task.modes:
        if fault := task.fault(R, mode):
            raise Wrong(*fault, *task.world.rows)


# grid_q_update


def update_visible() -> Iterator[Case]:
    Q = np.array([[1.0, 2], [8, 4], [0, 20]])
    for done in (False, True):
        step = {"s": 0, "a": 1, "r": 3.0, "s_next": 1, "done": done}
        yield {"Q": Q} | step | {"alpha": 0.25, "gamma": 0.5}


def update_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for (S, A), done, offset in itertools.product(SIZES, (False, True), (-9, 9)):
        s, a, s_next = rng.integers([S, A, S]).tolist()
        step = {"s": s, "a": a, "r": offset * rng.uniform(1, 2), "s_next": s_next, "done": done}
        rates = {"alpha": rng.uniform(0.1, 0.9), "gamma": rng.uniform(0.5, 0.9)}
        yield {"Q": offset + rng.normal(size=(S, A))} | step | rates


def update(
    Q: np.ndarray, s: int, a: int, r: float, s_next: int, done: bool, alpha: float, gamma: float
) -> float:
    return tabular.q_update.py_func(Q[s, a], r, 0 if done else Q[s_next].max(), alpha, gamma)


def looking_at(ahead: Function) -> Function:
    """A mistake that takes `ahead(**case)` for the next state's value."""

    def mistake(**c: Any) -> float:
        c.update(r=c["r"] + c["gamma"] * ahead(**c), done=True)
        return update(**c)

    return mistake


update_judge = matches(
    update,
    {
        "`done` is ignored. After the end of an episode nothing more is earned.": (
            lambda done, **c: update(**c, done=False)
        ),
        "The next state's value is missing. Leave it out only when `done` is true.": (
            lambda done, **c: update(**c, done=True)
        ),
        "The discount γ is missing.": lambda gamma, **c: update(**c, gamma=1),
        "This is the target itself. Move only the fraction α of the way to it.": (
            lambda alpha, **c: update(**c, alpha=1)
        ),
        "This is only the change. Return the new value of Q[s, a].": (
            lambda **c: update(**c) - c["Q"][c["s"], c["a"]]
        ),
        "α multiplies the target. It must multiply the target's gap from the old value.": (
            lambda **c: update(**c) + c["alpha"] * c["Q"][c["s"], c["a"]]
        ),
        "This repeats action a in the next state. Take the best action there.": (
            looking_at(lambda Q, s_next, a, **_: Q[s_next, a])
        ),
        "The maximum is taken in the state that was left. Take it in the next state.": (
            looking_at(lambda Q, s, **_: Q[s].max())
        ),
        "The maximum is over the whole table. Take it over the next state's row.": (
            looking_at(lambda Q, **_: Q.max())
        ),
    },
    otherwise="Return one number: Q[s, a], moved the fraction α of the way to the target.",
)


# grid_from_log: judged by how near the table is to the truth


def hallway(S: int) -> np.ndarray:
    """P of a row of cells, in which action 0 goes left and 1 right. Leaving the last one ends."""
    P = np.eye(S)[np.clip(np.arange(S)[:, None] + [-1, 1], 0, S - 1)]
    P[-1] = 0
    return P


def with_update(log: list[Row], S: int, alpha: float, gamma: float) -> Case:
    return {"update": update, "log": log, "shape": (S, 2), "alpha": alpha, "gamma": gamma}


def log_visible() -> Iterator[Case]:
    left, right, last = (0, 0, 0.0, False), (0, 1, 0.0, False), (1, 1, 8.0, True)
    trials = ([(1, 0, 8.0, True)], [right, last], [right, last], [left, right], [left, left])
    yield with_update([(t, *row) for rows in trials for t, row in enumerate(rows)], 2, 1.0, 0.5)


def log_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for S, battery in ((3, 2), (4, 5)):
        R = rng.uniform(-0.5, 0.5, (S, 2)).round(2)
        R[-1] += 8
        log = record_trials(hallway(S), R, rows=700, rng=rng, battery=battery)
        yield with_update(log, S, 0.6, 0.8)


def learn_watched(learner: Function, update: Function, **case: Any) -> list[Any]:
    """The learner's table, and the different steps (s, a, r, s_next, done) that it learned from."""
    steps = set()

    def watched(
        Q: np.ndarray, s: int, a: int, r: float, s_next: int, done: bool, alpha: float, gamma: float
    ) -> float:
        value = update(Q, s, a, r, s_next, done, alpha, gamma)
        steps.add((int(s), int(a), float(r), 0 if done else int(s_next), bool(done)))
        return value

    return [learner(watched, *case.values()), np.array(sorted(steps), dtype=float)]


def false_steps(steps: np.ndarray, P: np.ndarray, R: np.ndarray) -> Iterator[tuple[str, str]]:
    """What is untrue or missing among the steps that were learned from, each with an example."""
    unused = set(np.ndindex(R.shape))
    for state, action, r, s_next, done in steps:
        s, a = int(state), int(action)
        unused.discard((s, a))
        given = f"For action {a} in state {s}, `update` was given"
        if bool(done) == P[s, a].any():
            yield "An update is wrong about whether the game ended.", f"{given} done={bool(done)}."
        elif not done and s_next != P[s, a].argmax():
            yield "An update describes a move that cannot happen.", f"{given} s_next={s_next:g}."
        elif not np.isclose(r, R[s, a]):
            yield "An update has a reward that its step did not earn.", f"{given} r={r:g}."
    for s, a in sorted(unused):
        yield "Some steps in the log never reach `update`.", f"One is action {a} in state {s}."


def log_judge(case: Case, result: Any) -> None:
    (Q,), steps = as_arrays(result[0]), np.reshape(result[1], (-1, 5))
    need_shape("Q", Q, case["shape"])
    P, R = hallway(len(Q)), np.zeros(Q.shape)
    for _, s, a, r, _ in case["log"]:
        R[s, a] = r
    truth = best_q(P, R, case["gamma"])
    if close(Q, truth, 0.01):
        return
    all_true = (
        "Every update describes a true step, and yet Q is wrong.",
        "Is each result stored in Q[s, a], with the given alpha and gamma, and no usable row lost?",
    )
    raise Wrong(
        *next(false_steps(steps, P, R), all_true),
        "The world is a row of cells. Action 0 goes left, 1 goes right, and the last is G.",
        show("Q should be", truth),
        show("     but is", Q),
    )


# All together

SMALL = GridWorld.from_text("S....\n.#-#.\n..-..\n.#..G", episodic=True).mdp


def three_ways(*functions: Function, gamma: float) -> tuple[Any, Any, Any]:
    own_evaluate, own_backup, own_greedy, by_policies, by_values, own_update = functions
    P, R, rng = SMALL.dense_transitions(), SMALL.rewards.copy(), np.random.default_rng(0)

    def lent(function: Function) -> Function:
        limited = rationed(function, 2000, "Run together, your functions never settle.")
        return lambda *given, **named: np.asarray(limited(*given, **named), dtype=float)

    policy = by_policies(lent(own_evaluate), lent(own_backup), lent(own_greedy), P, R, gamma)
    Q = np.zeros(R.shape)
    for _ in range(25):
        for s, a in rng.permutation(list(np.ndindex(R.shape))).tolist():
            s_next, done = int(P[s, a].argmax()), not P[s, a].any()
            Q[s, a] = own_update(Q, s, a, float(R[s, a]), s_next, done, 0.9, gamma)
    by_policy = own_evaluate(P, R, np.asarray(policy, dtype=float), gamma)
    return by_policy, by_values(lent(own_backup), P, R, gamma, 1e-4), Q.max(axis=1)


def three_ways_judge(case: Case, result: Any) -> None:
    methods = ("policy iteration", "value iteration", "Q-learning")
    best = best_values(SMALL.dense_transitions(), SMALL.rewards, case["gamma"])
    for method, V in zip(methods, as_arrays(result, methods), strict=True):
        if not close(V, best, 0.01):
            raise Wrong(
                f"Run together on a small grid, your functions get {method} wrong. If each passes "
                "alone, look for a size that is written into one, or a variable from outside it.",
                show("V should be", best),
                show("     but is", V),
            )


EXERCISES = (
    Exercise(
        "grid_evaluate", evaluate_visible, evaluate_hidden, evaluate_judge, LIBRARY,
        reference=evaluate,
    ),
    Exercise("grid_q", q_visible, q_hidden, q_judge, LIBRARY, reference=backup),
    Exercise(
        "grid_greedy", greedy_visible, greedy_hidden, greedy_judge, LIBRARY,
        reference=greedy,
    ),
    Exercise(
        "grid_policy_iteration", policy_visible, policy_hidden, policy_judge, LIBRARY,
        reference=best_policy,
    ),
    Exercise(
        "grid_value_iteration", value_visible, value_hidden, value_judge, LIBRARY,
        reference=swept,
    ),
    Exercise("grid_deadline", deadline_visible, deadline_hidden, deadline_judge),
    Exercise("grid_reward", reward_visible, reward_hidden, reward_judge, call=reward_on_map),
    Exercise(
        "grid_q_update", update_visible, update_hidden, update_judge, LIBRARY,
        reference=update,
    ),
    Exercise(
        "grid_together", lambda: [{"gamma": 0.9}], lambda _: [], three_ways_judge, call=three_ways,
        uses=(
            "grid_evaluate", "grid_q", "grid_greedy", "grid_policy_iteration",
            "grid_value_iteration", "grid_q_update",
        ),
    ),
    Exercise("grid_from_log", log_visible, log_hidden, log_judge, LIBRARY, call=learn_watched),
)  # fmt: skip
