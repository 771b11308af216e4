"""The exercises of 09_ilqr."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course.checks.compare import as_arrays, close, matches
from course.checks.exercise import Case, Exercise, Wrong
from course.checks.linear_cases import SIZES, Pair, positive_definite, random_problem, small_problem
from lib import derivatives, lqr
from lib.ilqr import LinearGaussian, state_covariances
from lib.simulation import simulate
from lib.systems.cartpole import CartPole

LIBRARY = ("lib.ilqr", "lib.derivatives", "lib.lqr", "lib.problem", "lib.simulation")
HORIZONS = (2, 4, 1, 3, 7)  # one for each of SIZES

Function = Callable[..., Any]


def toy(x: np.ndarray, u: np.ndarray) -> np.ndarray:
    """[x[0] + x[1] * u[0], x[1] ** 2 / 4 + u[0]]"""
    x, u = np.asarray(x), np.asarray(u)
    return np.stack([x[..., 0] + x[..., 1] * u[..., 0], x[..., 1] ** 2 / 4 + u[..., 0]], axis=-1)


def curved(rng: np.random.Generator, n: int, m: int, outputs: int) -> Function:
    A, B = rng.uniform(-1, 1, size=(n, outputs)) / n, rng.uniform(0.5, 1, size=(m, outputs))

    def function(x: np.ndarray, u: np.ndarray) -> np.ndarray:
        """a smooth function of (..., n) and (..., m) arrays"""
        mixed = np.asarray(x) @ A + np.asarray(u) @ B
        return mixed + np.sin(mixed) / 2

    return function


def changed(reference: Function, index: int, change: Function) -> Function:
    """The right answer, but for `change(*parts, **case)` in place of one of its parts."""

    def mistaken(**case: Any) -> list[np.ndarray]:
        parts = list(reference(**case))
        parts[index] = change(*parts, **case)
        return parts

    return mistaken


# ilqr_linearize


def linearize_visible() -> Iterator[Case]:
    states, controls = np.array([[0.0, 2.0], [1.0, 6.0]]), np.array([[4.0], [-1.0]])
    yield {"f": toy, "states": states, "controls": controls}
    yield {"f": curved(np.random.default_rng(0), 2, 1, 3), "states": states, "controls": controls}


def linearize_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for horizon, (n, m), outputs in zip(HORIZONS, SIZES, (2, 3, 5, 1, 2), strict=True):
        states, controls = rng.normal(size=(horizon, n)), rng.normal(size=(horizon, m))
        yield {"f": curved(rng, n, m, outputs), "states": states, "controls": controls}


def linearize(f: Function, states: Any, controls: Any, nudge: float | None = None) -> Pair:
    return derivatives.linearize(f, states, controls, nudge=nudge)


linearize_judge = matches(
    linearize,
    {
        "The slopes are twice too large: the two nudged points lie 2h apart.": (
            lambda **case: [2 * part for part in linearize(**case)]
        ),
        "The slopes are half of what they should be. Do you nudge both ways?": (
            lambda **case: [part / 2 for part in linearize(**case)]
        ),
        "The slopes have the wrong sign: subtract the result behind from the one ahead.": (
            lambda **case: [-part for part in linearize(**case)]
        ),
        "The matrices are transposed. Nudging input i gives column i, not row i.": (
            lambda **case: [part.swapaxes(1, 2) for part in linearize(**case)]
        ),
        "Every step has the first step's matrices. Each needs a tangent at its own point.": (
            lambda **case: [part[[0] * len(part)] for part in linearize(**case)]
        ),
    },
    parts=("A", "B"),
    otherwise="Nudge one input at a time, by about 1e-5 each way, and leave the others alone.",
)


# ilqr_quadratize: judged against the cost's own derivatives


def quadratize_visible() -> Iterator[Case]:
    jacobians = np.array([[[1.0, 2.0], [0.0, 3.0]], [[2.0, 0.0], [1.0, 1.0]]])
    yield {"residuals": np.array([[1.0, -2.0], [3.0, 4.0]]), "jacobians": jacobians}


def quadratize_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for horizon, (count, d) in zip(HORIZONS, SIZES, strict=True):
        residuals = rng.normal(size=(horizon, count))
        yield {"residuals": residuals, "jacobians": rng.normal(size=(horizon, count, d))}


def quadratize(residuals: np.ndarray, jacobians: np.ndarray) -> Pair:
    def cost(change: np.ndarray) -> np.ndarray:
        return ((residuals + (jacobians * change[..., None, :]).sum(-1)) ** 2).sum(-1) / 2

    # The cost is a parabola, so long nudges lose nothing, and they round less.
    gradient, hessian = derivatives.quadratize(lambda z: cost(1e3 * z), 0 * jacobians[:, 0])
    return gradient / 1e3, hessian / 1e6


quadratize_judge = matches(
    quadratize,
    {
        "Both are twice too large. The ½ in the cost cancels the 2 from the square.": (
            lambda **case: [2 * part for part in quadratize(**case)]
        ),
        "The Hessian is half of what it should be. The ½ stands outside it, in ½ δzᵀHδz.": (
            changed(quadratize, 1, lambda g, H, **_: H / 2)
        ),
        "The gradient has the wrong sign: it points uphill.": (
            changed(quadratize, 0, lambda g, H, **_: -g)
        ),
        "The Hessian's factors are in the wrong order: it needs a row for each input.": (
            changed(
                quadratize, 1, lambda g, H, jacobians, **_: jacobians @ jacobians.swapaxes(1, 2)
            )
        ),
        "The gradient lacks a transpose: sum over the residuals, not over the inputs.": changed(
            quadratize,
            0,
            lambda g, H, residuals, jacobians: (jacobians @ residuals[..., None])[..., 0],
        ),
    },
    parts=("gradients", "hessians"),
    otherwise="Multiply out ½ (r + G δz)ᵀ(r + G δz) for one step. On a 3-D array, `.T` "
    "reverses all three axes: use `.swapaxes(1, 2)`.",
)


# ilqr_backup


def backup_visible() -> Iterator[Case]:
    problem = small_problem()
    yield {
        "A": problem["A"],
        "B": problem["B"],
        "gradient": np.array([1.0, -2.0, 3.0]),
        "hessian": np.array([[2.0, 0.0, 1.0], [0.0, 1.0, 0.5], [1.0, 0.5, 3.0]]),
        "p_next": np.array([4.0, 1.0]),
        "P_next": np.array([[4.0, 1.0], [1.0, 2.0]]),
    }


def backup_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for n, m in SIZES:
        problem = random_problem(rng, n, m)
        yield {
            "A": problem["A"],
            "B": problem["B"],
            "gradient": rng.normal(size=n + m),
            "hessian": positive_definite(rng, n + m),
            "p_next": rng.normal(size=n),
            "P_next": 2 * positive_definite(rng, n),
        }


def backup(A: Any, B: Any, gradient: Any, hessian: Any, p_next: Any, P_next: Any) -> list[Any]:
    x, u = slice(len(A)), slice(len(A), None)
    best = lqr.lqr(
        A, B, hessian[x, x], hessian[u, u], 1, cross=hessian[x, u],
        q=gradient[x], r=gradient[u], Q_final=P_next, q_final=p_next,
    )  # fmt: skip
    parts = (best.offsets, best.gains, best.value_gradients, best.value_hessians)
    return [part[0] for part in (*parts, best.control_hessians)]


def without_cross_term(**case: Any) -> list[Any]:
    in_state = np.arange(len(case["hessian"])) < len(case["A"])
    return backup(**case | {"hessian": case["hessian"] * (in_state[:, None] == in_state)})


BACKUP_PARTS = ("k", "K", "p", "P", "Q_uu")
backup_judge = matches(
    backup,
    {
        "k has the wrong sign: the step must go against the slope Q_u.": (
            changed(backup, 0, lambda k, *_, **__: -k)
        ),
        "K has the wrong sign. As in LQR, the minus sign belongs inside K.": (
            changed(backup, 1, lambda k, K, *_, **__: -K)
        ),
        "p is only Q_x. Add the term for the change k that the controller makes.": (
            changed(backup, 2, lambda k, K, p, P, Q_uu, **_: p + K.T @ Q_uu @ k)
        ),
        "p's last term has the wrong sign.": (
            changed(backup, 2, lambda k, K, p, P, Q_uu, **_: p + 2 * K.T @ Q_uu @ k)
        ),
        "P is only Q_xx. Add the term for what the feedback saves.": (
            changed(backup, 3, lambda k, K, p, P, Q_uu, **_: P + K.T @ Q_uu @ K)
        ),
        "The slope of the next value, p_next, is left out of Q_x and Q_u.": (
            lambda p_next, **case: backup(p_next=0 * p_next, **case)
        ),
        "The cost's own gradient is left out of Q_x and Q_u.": (
            lambda gradient, **case: backup(gradient=0 * gradient, **case)
        ),
        "Q_ux lacks the cost's cross term: the corner of the Hessian that mixes u and x.": (
            without_cross_term
        ),
        "A is transposed.": lambda A, **case: backup(A.T, **case),
    },
    parts=BACKUP_PARTS,
    otherwise="Check the slices: the first n entries belong to x, and the last m to u.",
)


# ilqr_forward


def forward_case(
    f: Function, start: Any, controls: Any, offsets: Any, gains: Any, size: Any
) -> Case:
    run = simulate(f, lambda _, t: controls[t], start, len(controls))
    return {"f": f, **vars(run), "offsets": offsets, "gains": gains, "size": size}


def forward_visible() -> Iterator[Case]:
    controls, offsets = np.array([[1.0], [0.0], [1.0]]), np.array([[2.0], [-4.0], [2.0]])
    gains = np.array([[[1.0, 1.0]], [[0.5, -2.0]], [[-1.0, 0.0]]])
    yield forward_case(toy, [1.0, 2.0], controls, offsets, gains, 0.5)


def forward_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for horizon, (n, m), size in zip(HORIZONS, SIZES, (1.0, 0.25, 0.5, 0.0, 0.7), strict=True):
        controls, offsets = rng.normal(size=(2, horizon, m))
        gains = rng.normal(size=(horizon, m, n)) / 4
        yield forward_case(curved(rng, n, m, n), rng.normal(size=n), controls, offsets, gains, size)


def forward(f: Function, states: Any, controls: Any, offsets: Any, gains: Any, size: Any) -> Pair:
    controller = LinearGaussian(states, controls + size * offsets, gains, np.empty(0))
    run = simulate(f, controller.act, states[0], len(controls))
    return run.states, run.controls


forward_judge = matches(
    forward,
    {
        "There is no feedback. K_t acts on the new state minus the old one.": (
            lambda gains, **case: forward(gains=0 * gains, **case)
        ),
        "The feedback has the wrong sign: it is K_t (new state - old state).": (
            lambda gains, **case: forward(gains=-gains, **case)
        ),
        "The step size is not used.": lambda size, **case: forward(size=1.0, **case),
        "The step size must scale only the offset. The feedback keeps its full strength.": (
            lambda gains, **case: forward(gains=case["size"] * gains, **case)
        ),
        "The old control is missing: k_t and the feedback are changes to it.": (
            lambda controls, **case: forward(controls=0 * controls, **case)
        ),
        "K_t acts on the state itself. It must act on the state's distance from the old one.": (
            lambda controls, **case: forward(
                controls=controls + (case["gains"] @ case["states"][:-1, :, None])[..., 0], **case
            )
        ),
        "The start is missing: `states` has one row more than `controls`.": (
            changed(forward, 0, lambda x, u, **_: x[1:])
        ),
    },
    parts=("states", "controls"),
    otherwise="At step t, compare the new x_t with states[t], make the control, then call f.",
)


# ilqr_search


def search_case(costs: list[float], cost: float) -> Case:
    sizes = [0.5**i for i in range(len(costs))]

    def cost_at(size: float) -> float:
        return float(np.array(costs)[np.abs(np.array(sizes) - size).argmin()])

    table = ", ".join(f"{size:g}: {value:g}" for size, value in zip(sizes, costs, strict=True))
    cost_at.__doc__ = f"looks up {{{table}}}"
    return {"cost_at": cost_at, "cost": cost, "sizes": sizes}


def search_visible() -> Iterator[Case]:
    for costs in ([50, 12, 9, 7], [8, 6], [30, 20, 11], [np.nan, np.inf, 4], [10, 9]):
        yield search_case(list(map(float, costs)), 10.0)


def search_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for refused in range(7):
        cost = float(rng.integers(-50, 50))
        worse = cost + rng.choice([0, 1, 20, np.inf, np.nan], size=refused)
        yield search_case([*worse, *(cost - rng.uniform(0.001, 9, size=6 - refused))], cost)


def first_size(accept: Callable[[float, float], bool], fallback: float | None = 0.0) -> Function:
    def search(cost_at: Function, cost: float, sizes: list[float]) -> float:
        last = sizes[-1] if fallback is None else fallback
        return next((size for size in sizes if accept(cost_at(size), cost)), last)

    return search


search = first_size(lambda new, old: new < old)
search_match = matches(
    search,
    {
        "A cost of NaN is accepted. Any comparison with NaN is false: ask if the cost is lower.": (
            first_size(lambda new, old: not new >= old)
        ),
        "A step that leaves the cost as it was is accepted. It must be lower.": (
            first_size(lambda new, old: new <= old)
        ),
        "When no size lowers the cost, return 0, so that the trajectory stays as it is.": (
            first_size(lambda new, old: new < old, None)
        ),
    },
    otherwise="Return the first of the sizes whose cost is lower than `cost`, or else 0.",
)


def search_judge(case: Case, result: Any) -> None:
    lower = [size for size in case["sizes"] if case["cost_at"](size) < case["cost"]]
    if result is None and not lower:
        raise Wrong("It returns None when no size lowers the cost. Return 0.")
    if any(close(as_arrays(result)[0], size) for size in lower[1:]):
        raise Wrong(
            f"It goes on to {result}, though {lower[0]} lowers the cost. Stop at the first."
        )
    search_match(case, result)


# ilqr_promise: judged by the true fall in a problem whose cost is exactly its local model


def promise_visible() -> Iterator[Case]:
    offsets, Q_uu = np.array([[1.0], [-2.0]]), np.array([[[4.0]], [[3.0]]])
    for size in (0.25, 1.0):
        yield {"offsets": offsets, "Q_uu": Q_uu, "size": size}
    yield {"offsets": offsets.T, "Q_uu": np.array([[[2.0, 1.0], [1.0, 3.0]]]), "size": 0.25}


def promise_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for horizon, (_, m), size in zip(HORIZONS, SIZES, (0.1, 0.7, 3.0, 0.0, -0.5), strict=True):
        Q_uu = np.stack([positive_definite(rng, m) for _ in range(horizon)])
        yield {"offsets": rng.normal(size=(horizon, m)), "Q_uu": Q_uu, "size": size}


def true_fall(offsets: np.ndarray, Q_uu: np.ndarray, size: float) -> float:
    def cost(controls: np.ndarray) -> float:
        residuals = (controls - offsets)[:, None] @ np.linalg.cholesky(Q_uu)
        return (residuals**2).sum() / 2

    return cost(0 * offsets) - cost(size * offsets)


promise_judge = matches(
    true_fall,
    {
        "The sign is wrong: a fall in cost counts as positive.": lambda **case: -true_fall(**case),
        "This is twice too large: is the ½ missing?": lambda **case: 2 * true_fall(**case),
        "The step size is not used.": lambda size, **case: true_fall(**case, size=1),
        "This is the extra cost that is left after the step. Return how much of it has gone.": (
            lambda size, **case: true_fall(**case, size=1) - true_fall(**case, size=size)
        ),
        "The gap to the best control is not α k. At α = 1 there is no gap at all.": (
            lambda size, **case: size**2 * true_fall(**case, size=1)
        ),
        "Only the diagonal of Q_uu is used. Multiply by the whole matrix.": (
            lambda Q_uu, **case: true_fall(Q_uu=Q_uu * np.eye(Q_uu.shape[1]), **case)
        ),
    },
    otherwise="Add up ½ vᵀQ_uu v over the steps, for the old gaps v and the new, and subtract.",
)


# ilqr_tube


def tube_visible() -> Iterator[Case]:
    problem = small_problem()
    yield {
        "A": np.stack([problem["A"]] * 2),
        "B": np.stack([problem["B"]] * 2),
        "gains": np.array([[[-1.0, -0.5]], [[0.0, -2.0]]]),
        "covariances": np.array([[[4.0]], [[2.0]]]),
        "start_covariance": np.diag([1.0, 4.0]),
    }


def tube_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for horizon, (n, m) in zip(HORIZONS, SIZES, strict=True):
        steps = [random_problem(rng, n, m) for _ in range(horizon)]
        A, B, covariances = (np.stack([step[name] for step in steps]) for name in "ABR")
        gains = rng.normal(size=(horizon, m, n)) / 3
        noise = {"covariances": covariances, "start_covariance": steps[0]["Q"]}
        yield {"A": A, "B": B, "gains": gains} | noise


def tube(A: Any, B: Any, gains: Any, covariances: Any, start_covariance: Any) -> np.ndarray:
    controller = LinearGaussian(np.empty(0), np.empty(0), gains, covariances)
    return state_covariances(controller, A, B, start_covariance=start_covariance)


tube_judge = matches(
    tube,
    {
        "The feedback is left out: a deviation moves by A + BK, not by A.": (
            lambda gains, **case: tube(gains=0 * gains, **case)
        ),
        "The feedback has the wrong sign: it is A + BK, since the minus sign is inside K.": (
            lambda gains, **case: tube(gains=-gains, **case)
        ),
        "The controller's own noise is left out.": (
            lambda covariances, **case: tube(covariances=0 * covariances, **case)
        ),
        "The transpose is on the wrong side: M x has the covariance M S Mᵀ.": (
            lambda A, B, gains, **case: tube((A + B @ gains).swapaxes(1, 2), B, 0 * gains, **case)
        ),
        "S_0 is missing: there are T + 1 covariances, with the start's first.": (
            lambda **case: tube(**case)[1:]
        ),
        "The tube starts from zero. S_0 is start_covariance.": (
            lambda **case: tube(**case | {"start_covariance": None})
        ),
    },
    otherwise="Each step needs its own A, B, K and Σ, and the S of the step before.",
)


# All together


def catch_the_pole(*functions: Function, lean: float) -> tuple[float, float]:
    """A few iterations on a falling pole. Returns where it ends, and the tube's width there."""
    slopes, bowls, back_up, run_forward, choose_size, spread = functions
    step, horizon = CartPole(dt=0.05).step, 12
    prices = np.array([[0.1, 0.1, 0.1, 0.1, 0.1]] * horizon + [[0.1, 0.1, 10, 3, 0]])

    def residuals(x: Any, u: Any) -> np.ndarray:
        return prices * np.hstack([x, np.vstack([u, [0]])])

    def moved(size: float) -> Any:
        return run_forward(step, states, controls, offsets, gains, size)

    def cost(x: Any, u: Any) -> float:
        return float((residuals(x, u) ** 2).sum() / 2)

    first = simulate(step, lambda x, t: [0.0], [0, 0, lean, 0], horizon)
    states, controls = first.states, first.controls
    for _ in range(5):
        A, B = map(np.asarray, slopes(step, states[:-1], controls))
        g, H = map(np.asarray, bowls(residuals(states, controls), prices[..., None] * np.eye(5)))
        p, P, found = g[-1, :4], H[-1, :4, :4], []
        for t in reversed(range(horizon)):
            k, K, p, P, Q_uu = map(np.asarray, back_up(A[t], B[t], g[t], H[t], p, P))
            found.append((k, K, Q_uu))
        offsets, gains, Q_uu = map(np.array, zip(*found[::-1], strict=True))
        size = choose_size(lambda s: cost(*moved(s)), cost(states, controls), [1.0, 0.5, 0.1])
        states, controls = map(np.asarray, moved(size))
    covariances = np.asarray(spread(A, B, gains, np.linalg.inv(Q_uu), np.zeros((4, 4))))
    return states[-1, 2], covariances[-1, 2, 2]


def together_judge(case: Case, result: Any) -> None:
    lean, variance = as_arrays(result, ("lean", "variance"))
    advice = "If each passes alone, look for a size or a value that is kept between calls."
    if not abs(lean) < 0.1:
        raise Wrong(f"Run together, your functions let the pole fall. {advice}")
    if not 0.002 < variance < 0.01:  # the final price of 10 alone would allow 1 / 10²
        raise Wrong(f"The pole is caught, but the tube at the end has the wrong width. {advice}")


EXERCISES = (
    Exercise(
        "ilqr_linearize", linearize_visible, linearize_hidden, linearize_judge, LIBRARY,
        reference=linearize,
    ),
    Exercise(
        "ilqr_quadratize", quadratize_visible, quadratize_hidden, quadratize_judge, LIBRARY,
        reference=quadratize,
    ),
    Exercise(
        "ilqr_backup", backup_visible, backup_hidden, backup_judge, LIBRARY,
        reference=backup,
    ),
    Exercise(
        "ilqr_forward", forward_visible, forward_hidden, forward_judge, LIBRARY,
        reference=forward,
    ),
    Exercise(
        "ilqr_search", search_visible, search_hidden, search_judge, LIBRARY,
        reference=search,
    ),
    Exercise("ilqr_promise", promise_visible, promise_hidden, promise_judge),
    Exercise("ilqr_tube", tube_visible, tube_hidden, tube_judge, LIBRARY, reference=tube),
    Exercise(
        "ilqr_together", lambda: [{"lean": 0.3}], lambda _: [], together_judge, call=catch_the_pole,
        uses=(
            "ilqr_linearize", "ilqr_quadratize", "ilqr_backup", "ilqr_forward", "ilqr_search",
            "ilqr_tube",
        ),
    ),
)  # fmt: skip
