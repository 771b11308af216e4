"""The exercises of 10_gps."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from course.checks.compare import as_arrays, close, matches, need_shape, recorded
from course.checks.exercise import Case, Exercise, Wrong
from course.checks.linear_cases import SIZES, positive_definite, random_problem, small_problem
from course.lessons.gps import bargain
from lib.gps import equations
from lib.gps.trajectory_step import with_constraint
from lib.ilqr import LocalModel, backward_pass

LIBRARY = ("lib.gps", "lib.ilqr", "lib.models", "lib.derivatives")
BATCHES = (3, 2, 5, 4, 7)  # one for each of SIZES
TILTED, ROUND = np.array([[2.0, 1.0], [1.0, 3.0]]), np.array([[0.5, 0.0], [0.0, 1.0]])

Function = Callable[..., Any]


def covariances(rng: np.random.Generator, count: int, m: int) -> np.ndarray:
    return np.stack([rng.uniform(0.3, 3) * positive_definite(rng, m) for _ in range(count)])


# gps_marginal


def marginal_visible() -> Iterator[Case]:
    problem = small_problem()
    yield {
        "S": np.diag([1.0, 4.0]),
        "f_x": problem["A"],
        "f_u": problem["B"],
        "K": np.array([[-1.0, -0.5]]),
        "A": np.array([[4.0]]),
        "noise": ROUND,
    }


def marginal_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for n, m in SIZES:
        problem = random_problem(rng, n, m)
        slopes = {"f_x": problem["A"], "f_u": problem["B"], "K": rng.normal(size=(m, n))}
        yield {"S": problem["Q"], **slopes, "A": problem["R"], "noise": positive_definite(rng, n)}


def marginal(
    S: np.ndarray, f_x: np.ndarray, f_u: np.ndarray, K: np.ndarray, A: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Lesson 9's equation, in this lesson's letters."""
    return equations.next_state_covariance(S, f_x, f_u, K, A, noise)


marginal_judge = matches(
    marginal,
    {
        "The feedback is left out: a deviation moves by f_x + f_u K, not by f_x.": (
            lambda K, **case: marginal(K=0 * K, **case)
        ),
        "δx and δu are taken as independent, but the feedback ties one to the other.": (
            lambda K, A, **case: marginal(K=0 * K, A=A + K @ case["S"] @ K.T, **case)
        ),
        "The feedback has the wrong sign: the minus sign is inside K already.": (
            lambda K, **case: marginal(K=-K, **case)
        ),
        "The teacher's own noise, A, is left out. It enters through f_u.": (
            lambda A, **case: marginal(A=0 * A, **case)
        ),
        "A is a covariance already: do not square it.": lambda A, **case: marginal(A=A @ A, **case),
        "The world's noise is left out.": lambda noise, **case: marginal(noise=0 * noise, **case),
        "The transpose is on the wrong side: F x has the covariance F S Fᵀ.": (
            lambda f_x, K, **case: marginal(f_x=(f_x + case["f_u"] @ K).T, K=0 * K, **case)
        ),
    },
    otherwise="Put δu into the next deviation first, and collect what multiplies δx.",
)


# gps_disagreement


def disagreement_visible() -> Iterator[Case]:
    yield {
        "d": np.array([1.0, -2.0]),
        "K": np.array([[1.0, 2.0], [0.0, -1.0]]),
        "J": np.array([[0.0, 1.0], [2.0, 1.0]]),
        "S": TILTED,
        "policy_covariance": ROUND,
    }


def disagreement_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for n, m in SIZES:
        K, J = rng.normal(size=(2, m, n))
        spreads = {"S": positive_definite(rng, n), "policy_covariance": positive_definite(rng, m)}
        yield {"d": rng.normal(size=m), "K": K, "J": J} | spreads


disagreement_judge = recorded(
    otherwise="Write the gap as a constant, plus a matrix times δx, plus noise. "
    "The last two have mean zero, and are independent."
)


# gps_backward


def backward_visible() -> Iterator[Case]:
    for steps in (1, 2):
        each = partial(np.full, dtype=float)
        yield {
            "f_x": each((steps, 1, 1), 1),
            "f_u": each((steps, 1, 1), 2),
            "gradients": each((steps, 2), [1, 3]),
            "hessians": each((steps, 2, 2), np.diag([2, 1])),
            "p": np.array([1.0]),
            "P": np.array([[1.0]]),
            "d": each((steps, 1), 2),
            "J": each((steps, 1, 1), -3),
            "A": each((steps, 1, 1), 0.5),
            "duals": np.array([2.5, 4.0][:steps]),
        }


def backward_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for steps, (n, m) in zip((3, 2, 4, 4, 3), SIZES, strict=True):
        problems = [random_problem(rng, n, m) for _ in range(steps)]
        yield {
            "f_x": np.stack([problem["A"] for problem in problems]),
            "f_u": np.stack([problem["B"] for problem in problems]),
            "gradients": rng.normal(size=(steps, n + m)),
            "hessians": covariances(rng, steps, n + m),
            "p": rng.normal(size=n),
            "P": positive_definite(rng, n),
            "d": rng.normal(size=(steps, m)),
            "J": rng.normal(size=(steps, m, n)),
            "A": covariances(rng, steps, m),
            "duals": rng.uniform(0.5, 4, steps) * (np.arange(steps) != 2),
        }


def backward(
    f_x: Any, f_u: Any, gradients: Any, hessians: Any, p: Any, P: Any,
    d: Any, J: Any, A: Any, duals: Any,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    W = duals[:, None, None] * np.linalg.inv(A)
    step = backward_pass(with_constraint(LocalModel(f_x, f_u, gradients, hessians, p, P), W, J, d))
    return step.offsets, step.gains, step.control_hessians - W


def backward_changed(**changes: Function) -> Function:
    """The backward pass, after each named argument has been replaced by a function of the case."""
    return lambda **case: backward(**case | {name: new(**case) for name, new in changes.items()})


def _own_term_kept(**case: Any) -> tuple[np.ndarray, ...]:
    k, K, Q_uu = backward(**case)
    return k, K, Q_uu + case["duals"][:, None, None] * np.linalg.inv(case["A"])


def _without_state_slope(gradients: Any, d: Any, J: Any, A: Any, duals: Any, **_: Any) -> Any:
    term = duals[:, None] * (J.mT @ np.linalg.solve(A, d[..., None]))[..., 0]
    return gradients + np.pad(term, [(0, 0), (0, d.shape[1])])


backward_judge = matches(
    backward,
    {
        "This is plain iLQR: the KL term has no effect.": backward_changed(
            duals=lambda duals, **_: 0 * duals
        ),
        "The student's Jacobian is left out. Its control moves with δx too.": backward_changed(
            J=lambda J, **_: 0 * J
        ),
        "J has the wrong sign. The student's control is subtracted from the teacher's.": (
            backward_changed(J=lambda J, **_: -J)
        ),
        "d has the wrong sign. It is the teacher's control minus the student's.": backward_changed(
            d=lambda d, **_: -d
        ),
        "d is left out, so nothing pulls the mean control towards the student's.": (
            backward_changed(d=lambda d, **_: 0 * d)
        ),
        "The weight uses A. It should use the inverse of A.": backward_changed(
            A=lambda A, **_: np.linalg.inv(A)
        ),
        "The multipliers are not used.": backward_changed(duals=lambda duals, **_: 1 + 0 * duals),
        "The KL term is missing from Q_x. The earlier steps learn of it only through p.": (
            backward_changed(gradients=_without_state_slope)
        ),
        "The Q_uu that is returned still holds its own step's KL term.": _own_term_kept,
    },
    otherwise="Multiply out the KL term in δx and δu. It adds to all five parts of the Q-function.",
    parts=("k", "K", "Q_uu"),
)


# gps_variance


def variance_visible() -> Iterator[Case]:
    for Q_uu, M, dual in ((4.0, 3.0, 2.0), (4.0, 3.0, 0.0), (2.0, 0.1, 1.0)):
        yield {"Q_uu": Q_uu, "M": M, "dual": dual}


def variance_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for dual in (0.3, 5.0, 40.0):
        Q_uu, M, factor = rng.uniform((0.5, 0.2, 0.5), (30, 5, 2)).tolist()
        yield {"Q_uu": Q_uu, "M": M, "dual": factor * dual}


def variance(Q_uu: float, M: float, dual: float) -> float:
    return equations.controller_covariance(
        np.array([[Q_uu]]), np.array([[M]]), np.array(dual)
    ).item()


variance_judge = matches(
    variance,
    {
        "This is the negative root. A variance is the positive one.": (
            lambda **case: (1 - case["dual"]) / case["Q_uu"] - variance(**case)
        ),
        "The middle coefficient has the wrong sign. It is λ - 1, and the formula negates it.": (
            lambda **case: variance(**case) + (case["dual"] - 1) / case["Q_uu"]
        ),
        "The root is not divided by its leading coefficient, Q_uu.": (
            lambda **case: variance(**case) * case["Q_uu"]
        ),
        "This is the standard deviation. Return the variance, A.": (
            lambda **case: np.sqrt(variance(**case))
        ),
    },
    otherwise="Put your result back into the equation. At λ = 0 it should be 1 / Q_uu.",
)


# gps_policy_loss


def loss_case(*arrays: Any) -> Case:
    names = ("means", "targets", "weights")
    return {name: torch.tensor(np.array(a, float)) for name, a in zip(names, arrays, strict=True)}


def loss_visible() -> Iterator[Case]:
    yield loss_case([[1], [2], [0]], [[3], [1], [0]], [[[2]], [[5]], [[1]]])
    yield loss_case([[1, 0], [2, 1]], [[0, 2], [0, 0]], [TILTED, ROUND])


def loss_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for count, (m, _) in zip(BATCHES, SIZES, strict=True):
        yield loss_case(*rng.normal(size=(2, count, m)), covariances(rng, count, m))


def policy_loss(means: Any, targets: Any, weights: Any) -> Any:
    return equations.policy_loss(means, targets, weights)


def with_gradient(function: Function, means: Any, targets: Any, weights: Any) -> tuple[Any, bool]:
    """The loss, and whether training could follow it back to the means."""
    with torch.enable_grad():
        loss = function(means.requires_grad_(), targets, weights)
    return loss, getattr(loss, "requires_grad", False)


loss_match = matches(
    policy_loss,
    {
        "The factor ½ is missing.": lambda **case: 2 * policy_loss(**case),
        "It is the sum over the examples. Return their mean.": (
            lambda **case: len(case["means"]) * policy_loss(**case)
        ),
        "It also averages over the m controls. Sum over those, and average over the N examples.": (
            lambda **case: policy_loss(**case) / case["means"].shape[1]
        ),
        "The weights are not used.": lambda weights, **case: policy_loss(
            weights=torch.eye(weights.shape[1]), **case
        ),
        "The weights are inverted, but they hold the inverse of A already.": (
            lambda weights, **case: policy_loss(weights=weights.inverse(), **case)
        ),
        "Only the weights' diagonals are used. Each is a full matrix.": (
            lambda weights, **case: policy_loss(
                weights=weights * torch.eye(weights.shape[1]), **case
            )
        ),
    },
    otherwise="Each example gives one number, ½ eᵀ W e, with its own error e and its own W.",
)


def loss_judge(case: Case, result: Any) -> None:
    if not isinstance(result, list) or len(result) != 2:
        raise Wrong("It must return one number, as a tensor.")
    loss_match(case, result[0])
    if result[1] is not True:
        raise Wrong(
            "The value is right, but no gradient flows through it, so nothing could learn. "
            "Return a tensor, without `.item()`, `.detach()` or NumPy."
        )


# gps_local_covariance


def local_visible() -> Iterator[Case]:
    for x, second_tube in ((1.0, 1.0), (0.5, 4.0)):
        yield {
            "x": np.array([x]),
            "means": np.array([[0.0], [2.0]]),
            "tube": np.array([[[1.0]], [[second_tube]]]),
            "covariances": np.array([[[1.0]], [[4.0]]]),
            "duals": np.array([1.0, 3.0]),
        }


def local_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for count, (n, m) in zip(BATCHES, SIZES, strict=True):
        yield {
            "x": rng.normal(size=n) / 2,
            "means": rng.normal(size=(count, n)) / 2,
            "tube": covariances(rng, count, n),
            "covariances": covariances(rng, count, m),
            "duals": rng.uniform(0.5, 9, count),
        }


local_judge = recorded(
    otherwise="Write each expectation as an integral over x, and look at a single x. "
    "With how much weight does step t appear there?"
)


# gps_loop


def loop_visible() -> Iterator[Case]:
    for count in (1, 2):
        yield {
            "teachers": [np.array([3.0, 1.0]), np.array([-2.0, 4.0])],
            "student": 0.5,
            "duals": np.array([[1.0, 2.0], [3.0, 1.0]]),
            "rate": 0.5,
            "count": count,
        }


def loop_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for teachers, steps, rate, count in ((3, 3, 2.0, 3), (1, 4, 0.0, 2), (2, 5, 0.7, 6)):
        yield {
            "teachers": list(rng.normal(0, 3, size=(teachers, steps))),
            "student": float(rng.normal()),
            "duals": rng.uniform(0.5, 3, size=(teachers, steps)),
            "rate": rate,
            "count": count,
        }


def loop(
    teachers: Any, student: Any, duals: Any,
    improve: Function, teach: Function, measure: Function, rate: float, count: int,
) -> list[tuple[Any, Any, Any]]:  # fmt: skip
    history = []
    for _ in range(count):
        teachers = [improve(q, student, row) for q, row in zip(teachers, duals, strict=True)]
        student = teach(student, teachers, duals)
        divergences = np.array([measure(q, student) for q in teachers])
        duals = equations.dual_update(duals, divergences, rate)
        history.append((teachers, student, duals))
    return history


# In these stand-ins for the three steps, a teacher is T controls and the student is one number.


def _improve(teacher: Any, student: float, duals: Any) -> np.ndarray:
    return (teacher + 1 + np.asarray(duals) * student) / (1 + np.asarray(duals))


def _teach(student: float, teachers: Any, duals: Any) -> float:
    return float(student + np.average(teachers, weights=duals)) / 2


def _measure(teacher: Any, student: float) -> np.ndarray:
    return (teacher - student) ** 2 / 2


def run_loop(
    function: Function, teachers: Any, student: float, duals: Any, rate: float, count: int,
    improve: Function = _improve, teach: Function = _teach, measure: Function = _measure,
) -> Any:  # fmt: skip
    """The teachers, the students and the multipliers of all iterations, as three lists."""
    history = function(teachers, student, duals, improve, teach, measure, rate, count)
    if not isinstance(history, list) or any(len(entry) != 3 for entry in history):
        return history
    return [[entry[part] for entry in history] for part in range(3)]


def _first_student_kept(**case: Any) -> Any:
    first = case["student"]
    return run_loop(loop, **case, improve=lambda q, _, duals: _improve(q, first, duals))


def _student_restarted(**case: Any) -> Any:
    return run_loop(loop, **case, teach=lambda _, *rest: _teach(case["student"], *rest))


def _measured_early(**case: Any) -> Any:
    before = []

    def teach(student: float, *rest: Any) -> float:
        before.append(student)
        return _teach(student, *rest)

    return run_loop(loop, **case, teach=teach, measure=lambda q, _: _measure(q, before[-1]))


loop_judge = matches(
    partial(run_loop, loop),
    {
        "The multipliers fall. The dual step climbs: disagreement must become dearer.": (
            lambda rate, **case: run_loop(loop, rate=-rate, **case)
        ),
        "The rate η is not used.": lambda rate, **case: run_loop(loop, rate=1.0, **case),
        "The multipliers never change.": lambda rate, **case: run_loop(loop, rate=0.0, **case),
        "A teacher's multipliers all rise alike. Each must answer to its own step's KL.": partial(
            run_loop, loop, measure=lambda *pair: _measure(*pair).mean(keepdims=True)
        ),
        "The KL is measured with the student from before the policy step.": _measured_early,
        "The teachers always adapt to the first student, and never see what it has learned.": (
            _first_student_kept
        ),
        "Each policy step starts again from the first student.": _student_restarted,
    },
    otherwise="Each of the three steps must use the newest results of the other two.",
    parts=("the history of the teachers", "the history of the student", "the history of the duals"),
)


# gps_price_rule


def price_judge(case: Case, result: Any) -> None:
    c, (chosen,) = case["c"], as_arrays(result)
    need_shape("the multipliers of all iterations", chosen, (bargain.ITERATIONS - 1, len(c)))
    if not (np.isfinite(chosen) & (chosen > 0)).all():
        raise Wrong("Every multiplier must be positive and finite.")
    divergences, errors = bargain.outcome(chosen, c)
    if errors.max() > bargain.MOST_ERROR:
        worst = errors.argmax()
        raise Wrong(
            "The student ends too far from its best control.",
            f"At c = {c[worst]:.3g} it is {errors[worst]:.2g} away, and the multiplier of "
            f"iteration 3 was {chosen[1, worst]:.3g}.",
            "How fast can the pair still move, once λ is far above c?",
        )
    if divergences.max() > bargain.MOST_KL:
        worst = divergences.argmax()
        raise Wrong(
            "Teacher and student still disagree at the end.",
            f"At c = {c[worst]:.3g} the KL is {divergences[worst]:.2g}, and the last multiplier "
            f"is {chosen[-1, worst]:.3g}.",
            "How large must λ become there, and can your rule get so far in the time?",
        )


# gps_exact_fit


def fit_visible() -> Iterator[Case]:
    yield {
        "states": np.array([[2.0]]),
        "controls": np.array([1.0]),
        "gains": np.array([[-3.0]]),
        "tube": np.array([[[0.5]]]),
        "weights": np.array([2.0]),
        "C": np.array([[1.0]]),
    }


def fit_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for steps, n, senses in ((3, 2, 1), (4, 2, 2), (6, 4, 2)):
        yield {
            "states": rng.normal(size=(steps, n)),
            "controls": rng.normal(size=steps),
            "gains": rng.normal(size=(steps, n)),
            "tube": covariances(rng, steps, n),
            "weights": rng.uniform(0.5, 9, steps),
            "C": np.eye(senses, n) + rng.uniform(-0.3, 0.3, size=(senses, n)),
        }


fit_judge = recorded(
    otherwise="Take a single step, and a student that senses everything. It should then copy the "
    "teacher exactly. Do the two give the same control at x̂?"
)


# All together


def search_on_a_line(*functions: Function, start: float) -> list[float]:
    """The whole search for two steps of x' = x + u, at a cost of 2 x² + u² / 2."""
    spread, gap, backward, widen, loss, loop = functions
    one, hessian = np.ones((2, 1, 1)), np.diag([4.0, 1.0])

    def gaps(teacher: Any, slope: float) -> np.ndarray:
        x, u, K, _, S = teacher
        steps = zip((u - slope * x[:2])[:, None], K, slope * one, S, one / 4, strict=True)
        return np.ravel([gap(*step) for step in steps])

    def improve(teacher: Any, slope: float, duals: Any) -> Any:
        x, u, _, A, S = teacher
        model = (
            one,
            one,
            np.column_stack([x[:2], u]) @ hessian,
            one * hessian,
            4 * x[2:],
            4 * one[0],
        )
        tied = (u - slope * x[:2])[:, None], slope * one, A, np.asarray(duals)
        k, K, Q_uu = map(np.asarray, backward(*model, *tied))
        M = gaps((x, u + k[:, 0], K, A, S), slope)
        A = np.reshape(list(map(widen, Q_uu.ravel(), M, duals)), one.shape)
        u = u + k[:, 0] + [0, K[1, 0, 0] * k[0, 0]]
        S = [S[0], np.asarray(spread(S[0], one[0], one[0], K[0], A[0], one[0] / 10))]
        return np.cumsum([start, *u]), u, K, A, S

    def teach(slope: float, teachers: Any, duals: Any) -> float:
        ((x, u, _, A, _),) = teachers
        W = torch.tensor(np.reshape(duals, A.shape) / A)
        learned, states = torch.tensor(slope, requires_grad=True), torch.tensor(x[:2, None])
        with torch.enable_grad():
            loss(learned * states, torch.tensor(u[:, None]), W).backward()
        return slope - np.asarray(learned.grad).item() / (W[:, 0] * states**2).mean().item()

    def measure(teacher: Any, slope: float) -> np.ndarray:
        A = teacher[3].ravel()
        return (gaps(teacher, slope) / A - 1 + np.log(4 * A)) / 2

    first = np.full(3, start), np.zeros(2), 0 * one, one, one
    history = loop([first], 0.5, np.ones((1, 2)), improve, teach, measure, 2.0, 12)
    (teacher,), slope, duals = history[-1]
    return [slope, teacher[3][0].item(), teacher[4][1].item(), float(np.sum(duals))]


def _gap_on_a_line(d: Any, K: Any, J: Any, S: Any, noise: Any) -> Any:
    """The mean of g² over four points that have the right mean and variance."""
    deviations, noises = np.outer([-1, -1, 1, 1], S**0.5), np.outer([-1, 1, -1, 1], noise**0.5)
    return np.mean((J * deviations + noises - (d + K * deviations)) ** 2)


def together_judge(case: Case, result: Any) -> None:
    names = ("the student's gain", "the teacher's variance", "the tube", "the multipliers")
    references = marginal, _gap_on_a_line, backward, variance, policy_loss, loop
    right = search_on_a_line(*references, **case)
    for name, got, expected in zip(names, as_arrays(result, names), right, strict=True):
        if not close(got, expected, 0.01):
            raise Wrong(
                f"Run together, your functions get {name} wrong. If each passes alone, look for a "
                "size, a precision or a value that is kept between calls."
            )


EXERCISES = (
    Exercise("gps_marginal", marginal_visible, marginal_hidden, marginal_judge, LIBRARY,
             reference=marginal),
    Exercise("gps_disagreement", disagreement_visible, disagreement_hidden, disagreement_judge,
             LIBRARY),
    Exercise("gps_backward", backward_visible, backward_hidden, backward_judge, LIBRARY,
             reference=backward),
    Exercise("gps_variance", variance_visible, variance_hidden, variance_judge, LIBRARY,
             reference=variance),
    Exercise("gps_policy_loss", loss_visible, loss_hidden, loss_judge, LIBRARY,
             call=with_gradient, reference=policy_loss),
    Exercise("gps_local_covariance", local_visible, local_hidden, local_judge, LIBRARY),
    Exercise("gps_loop", loop_visible, loop_hidden, loop_judge, LIBRARY, call=run_loop,
             reference=loop),
    Exercise("gps_together", lambda: [{"start": 2.0}], lambda _: [], together_judge,
             call=search_on_a_line,
             uses=("gps_marginal", "gps_disagreement", "gps_backward", "gps_variance",
                   "gps_policy_loss", "gps_loop")),
    Exercise("gps_price_rule", lambda: [{"c": bargain.STIFFNESSES}], lambda _: [], price_judge,
             call=bargain.prices),
    Exercise("gps_exact_fit", fit_visible, fit_hidden, fit_judge, LIBRARY),
)  # fmt: skip
