"""Made-up answers to 02b_gaussians. docs/add-a-lesson.md explains the names."""

FINALE = ("gaussians-finale", "gaussian_fit", "/ len(points)", "/ len(points) / 2")

PASSES_ALONE = ("gaussian_fit", "points.mean(axis=0)", "points[:50].mean(axis=0)")

WRONG = {
    "gaussian_sample": [
        ("L.T", "covariance", "Σ itself"),
        ("draws @ L.T", "draws * np.sqrt(np.diag(covariance))", "correlations are lost"),
        ("L.T", "L", "LᵀL"),
    ],
    "gaussian_forecast": [
        (" + wind_covariance", "", "never added"),
        ("covariances[-1] @ A.T + wind_covariance", "(covariances[-1] + wind_covariance) @ A.T", "after the map"),
        ("A @ covariances[-1] @ A.T", "A.T @ covariances[-1] @ A", "belongs on the right"),
    ],
    "gaussian_log_density": [
        (" + log_determinant", "", "log det Σ is missing"),
        ("len(mean) * ", "", "each dimension"),
        ("    offsets =", "    covariance = np.diag(np.diag(covariance))\n    offsets =", "correlations are lost"),
    ],
    "gaussian_search": [
        ("2.3 *", "2.2 *", "misses the raft"),
        ("2.3 *", "2.4 *", "too large"),
        ("2.3 *", "0 *", "0.0%"),
        ("2.3 *", "2.0 *", "only its size"),
        ("2.3 *", "4.6 *", "Half of it"),
        ("cholesky(covariance)", "cholesky(covariance).T", "must be its columns"),
        ("cholesky(covariance)", "cholesky(covariance @ covariance)", "grow with the variances"),
        ("cholesky(covariance)", "cholesky(np.linalg.inv(covariance))", "long where the cloud is narrow"),
        ("np.linalg.cholesky(covariance)", "np.eye(2) * np.trace(covariance / 2) ** 0.5", "round cloud"),
    ],
    "gaussian_fit": [
        ("len(points)", "(len(points) - 1)", "K - 1"),
        ("points - mean", "points", "not subtracted"),
        ("offsets.T @ offsets / len(points)", "np.diag(points.var(axis=0))", "correlations are lost"),
    ],
}  # fmt: skip

STILL_RIGHT = {
    "gaussian_sample": {"mean - draws": "Minus a square root of Σ is another square root."},
    "gaussian_leeway": {
        "A @ M - np.eye": "M only changes its sign, and it is used twice.",
        "(M @ A)": "M is a sum of powers of A, so the two commute.",
    },
    "gaussian_gap": {
        "(gap_mean @ Q)": "Q is symmetric.",
        "(Q @ gap_mean)": "Q is symmetric.",
        "(gap_covariance @ Q)": "A trace does not depend on the order of two factors.",
    },
}

RIGHT = {
    "gaussian_sample": [
        """
def gaussian_sample(mean, covariance, draws):
    variances, axes = np.linalg.eigh(covariance)
    return mean + (draws * np.sqrt(variances)) @ axes.T
""",
        """
def gaussian_sample(mean, covariance, draws):
    return [mean + np.linalg.cholesky(covariance) @ z for z in draws]
""",
    ],
    "gaussian_forecast": [
        """
def gaussian_forecast(mean, covariance, A, b, wind_covariance, steps):
    powers = [np.linalg.matrix_power(A, t) for t in range(steps + 1)]
    means = [M @ mean + sum(N @ b for N in powers[:t]) for t, M in enumerate(powers)]
    winds = [M @ wind_covariance @ M.T for M in powers]
    return means, [M @ covariance @ M.T + sum(winds[:t]) for t, M in enumerate(powers)]
"""
    ],
    "gaussian_leeway": [
        """
def gaussian_leeway(covariance, A, wind_covariance, leeway_covariance, steps):
    n = len(A)
    O, I = np.zeros((n, n)), np.eye(n)
    joint, F = np.block([[covariance, O], [O, leeway_covariance]]), np.block([[A, I], [O, I]])
    for _ in range(steps):
        joint = F @ joint @ F.T + np.block([[wind_covariance, O], [O, O]])
    return joint[:n, :n]
"""
    ],
    "gaussian_gap": [
        """
def gaussian_gap(mean, covariance, Q):
    return float(np.sum(np.block([[Q, -Q], [-Q, Q]]) * (covariance + np.outer(mean, mean))))
"""
    ],
    "gaussian_log_density": [
        """
def gaussian_log_density(points, mean, covariance):
    variances, axes = np.linalg.eigh(covariance)
    along = (points - mean) @ axes
    return list(-0.5 * np.sum(along**2 / variances + np.log(2 * np.pi * variances), axis=1))
"""
    ],
    "gaussian_search": [
        """
def gaussian_search(covariance):
    from statistics import NormalDist

    variances, axes = np.linalg.eigh(covariance)
    return NormalDist().inv_cdf((1 + 0.95**0.5) / 2) * axes * np.sqrt(variances)
""",
        """
def gaussian_search(covariance):
    return (np.linalg.cholesky(covariance) * [2.1, -2.6]).tolist()
""",
    ],
    "gaussian_fit": [
        """
def gaussian_fit(points):
    return sum(points) / len(points), np.atleast_2d(np.cov(points.T, bias=True))
"""
    ],
}
