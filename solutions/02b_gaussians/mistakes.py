"""Mistakes in the exercises of 02b_gaussians: (worked text, its replacement, diagnosis)."""

MISTAKES = {
    "gaussian_sample": [
        (
            "np.linalg.cholesky(covariance)",
            "np.sqrt(abs(covariance))",
            "`np.sqrt` takes the root of each entry. You need a root of the matrix.",
        ),
        (
            "mean + draws @ L.T",
            "(mean + draws) @ L.T",
            "The mean is multiplied by L too. Stretch the draws first, and add the mean last.",
        ),
        (
            "mean + draws @ L.T",
            "draws @ L.T",
            "The mean is never added.",
        ),
        (
            "draws @ L.T",
            "draws * np.diag(L)",
            "Only the diagonal of L is used, so the correlations are lost.",
        ),
        (
            "draws @ L.T",
            "draws @ np.linalg.inv(L).T",
            "The draws are multiplied by the inverse of L, which undoes a stretch.",
        ),
    ],
    "gaussian_forecast": [
        (
            "A @ covariances[-1] @ A.T",
            "A @ covariance @ A.T",
            "Every step maps the start's covariance. Go on from the newest one.",
        ),
        (
            "A @ covariances[-1] @ A.T",
            "A * covariances[-1] * A.T",
            "`*` multiplies entry by entry. The covariance needs matrix products.",
        ),
        (
            "A @ covariances[-1] @ A.T",
            "A @ covariances[-1]",
            "The covariance is multiplied by A on one side only. It needs Aᵀ on its right.",
        ),
        (
            "A @ covariances[-1] @ A.T",
            "A @ covariances[-1] @ A",
            "The A on the covariance's right is not transposed.",
        ),
        (
            "A @ covariances[-1] @ A.T",
            "A @ A.T @ covariances[-1]",
            "The order of the factors matters. The covariance stands between A and Aᵀ.",
        ),
        (
            "A @ covariances[-1] @ A.T",
            "covariances[-1]",
            "The covariance is not mapped by A. The current stretches the cloud too.",
        ),
        (
            "A @ covariances[-1] @ A.T",
            "A @ covariances[-1] @ A.T + b",
            "b is added to the covariance. A fixed shift moves only the mean.",
        ),
        (
            "A @ means[-1] + b",
            "A @ mean + b",
            "Every step maps the start's mean. Go on from the newest one.",
        ),
        (
            "A @ means[-1] + b",
            "means[-1] @ A + b",
            "`mean @ A` multiplies by Aᵀ. The mean needs A on its left.",
        ),
        (
            "A @ means[-1] + b",
            "A @ (means[-1] + b)",
            "b goes through A too. It is added after the map.",
        ),
        (
            "+ wind_covariance",
            "+ len(covariances) * wind_covariance",
            "The wind grows from step to step. Each step adds its covariance once.",
        ),
        (
            "[mean], [covariance]",
            "[mean], [0 * covariance]",
            "The start's covariance is left out. The forecast begins with it.",
        ),
        (
            "np.array(means), np.array(covariances)",
            "means[1:], covariances[1:]",
            "The start is missing. Each result has steps + 1 entries.",
        ),
        (
            "np.array(means), np.array(covariances)",
            "means[:-1], covariances[:-1]",
            "The last step is missing. Each result has steps + 1 entries.",
        ),
        (
            "np.array(means), np.array(covariances)",
            "means[-1], covariances[-1]",
            "Only the last Gaussian comes back. Keep that of every step.",
        ),
    ],
    "gaussian_leeway": [
        (
            "M @ leeway_covariance @ M.T",
            "sum((P := np.linalg.matrix_power(A, t)) @ leeway_covariance @ P.T for t in "
            "range(steps))",
            "This is what the colleague's forecast gives. Which rule does it use, and when does "
            "that rule hold?",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "steps**2 * leeway_covariance",
            "This is right only with no current. The current also moves what the leeway added in "
            "earlier hours.",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "leeway_covariance",
            "The leeway is counted once, but it moves the raft in every hour.",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "M @ leeway_covariance",
            "The leeway's covariance is multiplied on one side only. See the rule for linear maps.",
        ),
        (
            "A @ M + np.eye(len(A))",
            "A @ (M + np.eye(len(A)))",
            "The current acts on each hour's leeway once too often. The newest is added after the"
            " map.",
        ),
        (
            "A @ M + np.eye(len(A))",
            "M + A**_",
            "`A**t` raises each entry to a power. Repeating a map takes matrix products.",
        ),
        (
            "A @ M + np.eye(len(A))",
            "A @ M + 1",
            "Adding 1 to a matrix adds it to every entry. The matrix that changes nothing is "
            "`np.eye`.",
        ),
        (
            "A @ M + np.eye(len(A))",
            "M + (A if _ else np.eye(len(A)))",
            "The current acts only once on an earlier hour's leeway. It acts in every hour that "
            "follows.",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "steps * leeway_covariance",
            "The leeway's variance grows as if each hour had a new leeway, and the current never "
            "moves it.",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "M.T @ leeway_covariance @ M",
            "The leeway's covariance is mapped with the transpose on the wrong side.",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "steps * sum((P := np.linalg.matrix_power(A, t)) @ leeway_covariance @ P.T for t in "
            "range(steps))",
            "The colleague's leeway term is multiplied by the hours. That is right only with no "
            "current.",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "sum((2 * t + 1) * (P := np.linalg.matrix_power(A, steps - 1 - t)) @ "
            "leeway_covariance @ P.T for t in range(steps))",
            "The extra covariance between position and leeway is right only with no current.",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "(P := np.linalg.matrix_power(A, steps)) @ leeway_covariance @ P.T",
            "The leeway is treated as a part of the start, but it moves the raft in every hour.",
        ),
        (
            "A @ covariance @ A.T + wind_covariance",
            "A @ covariance @ A.T",
            "The wind is missing.",
        ),
        (
            "A @ covariance @ A.T + wind_covariance",
            "A @ covariance @ A.T + wind_covariance + leeway_covariance",
            "The colleague's leeway term is still added in every hour, so the leeway is counted "
            "twice.",
        ),
        (
            "A @ covariance @ A.T + wind_covariance",
            "covariance + wind_covariance",
            "The current does not act on the start and the wind. It moves those too.",
        ),
        (
            "covariance = A @ covariance @ A.T + wind_covariance",
            "covariance, leeway_covariance = A @ covariance @ A.T, leeway_covariance + (_ == 0) *"
            " wind_covariance",
            "The wind is treated like the leeway, but it is new in every hour.",
        ),
    ],
    "gaussian_gap": [
        (
            "D @ covariance @ D.T",
            "covariance[: len(Q), : len(Q)] + covariance[len(Q) :, len(Q) :]",
            "The rafts are treated as independent. The wind that they share changes their gap.",
        ),
        (
            "D @ covariance @ D.T",
            "covariance[: len(Q), : len(Q)] - covariance[len(Q) :, len(Q) :]",
            "One raft's covariance is subtracted from the other's. That could make a variance "
            "negative.",
        ),
        (
            "D @ covariance @ D.T",
            "abs(D) @ covariance @ abs(D).T",
            "This uses the spread of the sum of the positions, and not of their difference.",
        ),
        (
            " + np.trace(Q @ gap_covariance)",
            "",
            "This is the cost of the mean gap. The uncertainty has a price too.",
        ),
        (
            "np.trace(Q @ gap_covariance)",
            "np.trace(Q * gap_covariance)",
            "Only the diagonals are used in the trace. It is the trace of a matrix product.",
        ),
        (
            "D @ covariance @ D.T",
            "covariance[: len(Q), : len(Q)] + covariance[len(Q) :, len(Q) :] - covariance[: "
            "len(Q), len(Q) :]",
            "Only one cross-covariance is counted. Multiplying out gives two.",
        ),
        (
            "D @ covariance @ D.T",
            "covariance[: len(Q), : len(Q)] + covariance[len(Q) :, len(Q) :] - 4 * covariance[: "
            "len(Q), len(Q) :]",
            "The cross-covariances are counted twice over.",
        ),
        (
            "D @ covariance @ D.T",
            "covariance[: len(Q), : len(Q)] - 2 * covariance[: len(Q), len(Q) :] + covariance[: "
            "len(Q), : len(Q)]",
            "One raft's covariance is used for both. They may differ.",
        ),
        (
            "D @ covariance @ D.T",
            "covariance[: len(Q), : len(Q)]",
            "Only the first raft's uncertainty is counted.",
        ),
        (
            "gap_mean @ Q @ gap_mean + ",
            "",
            "This is only the price of the uncertainty. The mean gap has a cost too.",
        ),
        (
            "gap_mean @ Q @ gap_mean",
            "gap_mean @ gap_mean",
            "The cost of the mean gap leaves out Q.",
        ),
        (
            "gap_mean @ Q @ gap_mean",
            "mean[: len(Q)] @ Q @ mean[: len(Q)] - mean[len(Q) :] @ Q @ mean[len(Q) :]",
            "This subtracts the two means' costs. The cost of a difference is not the difference "
            "of costs.",
        ),
        (
            "D @ mean",
            "abs(D) @ mean",
            "The two means are added. The gap is their difference.",
        ),
        (
            "np.trace(Q @ gap_covariance)",
            "np.trace(gap_covariance)",
            "The price of the uncertainty leaves out Q.",
        ),
        (
            "np.trace(Q @ gap_covariance)",
            "np.trace(Q) * np.trace(gap_covariance)",
            "The trace of a product is not the product of the traces.",
        ),
        (
            "np.trace(Q @ gap_covariance)",
            "np.sum(Q @ gap_covariance)",
            "All entries of the product are added up. The trace takes only its diagonal.",
        ),
        (
            "np.trace(Q @ gap_covariance)",
            "np.trace(Q @ gap_covariance @ Q)",
            "Q enters the trace twice. It weighs the cost, and does not map the vector.",
        ),
        (
            "np.hstack([identity, -identity])",
            "np.kron(identity, [1, -1])",
            "The entries of x and y are taken in turns. All of x comes first, and then all of y.",
        ),
    ],
    "gaussian_log_density": [
        (
            "len(mean)",
            "len(points)",
            "n is taken to be the number of points. It is the number of dimensions.",
        ),
        (
            "len(mean)",
            "2",
            "n is taken to be 2. Read the number of dimensions from the mean.",
        ),
        (
            " + len(mean) * np.log(2 * np.pi)",
            "",
            "The term n log 2π is missing.",
        ),
        (
            "np.log(2 * np.pi)",
            "np.log(2) * np.pi",
            "`log 2π` means the logarithm of the product 2π.",
        ),
        (
            "np.log(2 * np.pi)",
            "2 * np.pi",
            "The logarithm of 2π is not taken.",
        ),
        (
            "(offsets * solved)",
            "(solved**2)",
            "Σ⁻¹ is applied twice. Multiply the solved offsets by the plain ones.",
        ),
        (
            "(offsets * solved).sum(axis=1)",
            "np.sqrt((offsets * solved).sum(axis=1))",
            "This uses the distance r. The log density needs its square.",
        ),
        (
            "(offsets * solved).sum(axis=1)",
            "(offsets * solved).mean(axis=1)",
            "r² is averaged over the coordinates. Add them up.",
        ),
        (
            "(offsets * solved).sum(axis=1)",
            "(offsets * solved).sum()",
            "The r² of all points are added together. Keep one for each point.",
        ),
        (
            "(offsets * solved).sum(axis=1)",
            "offsets @ solved.T",
            "Every point is paired with every other. Only the diagonal of that matrix is wanted.",
        ),
        (
            "(offsets * solved).sum(axis=1)",
            "(offsets @ solved.T).sum(axis=1)",
            "Each point's r² includes its products with the other points.",
        ),
        (
            "np.linalg.solve(covariance, offsets.T).T",
            "offsets @ covariance",
            "The offsets are multiplied by Σ. The distance needs its inverse.",
        ),
        (
            "np.linalg.solve(covariance, offsets.T).T",
            "offsets @ (1 / covariance)",
            "`1 / covariance` inverts each entry, and not the matrix.",
        ),
        (
            "np.linalg.solve(covariance, offsets.T).T",
            "np.linalg.solve(np.linalg.cholesky(covariance), offsets.T).T",
            "Only one of the two factors is whitened. r² is the whitened offset times itself.",
        ),
        (
            "points - mean",
            "points",
            "The mean is not subtracted from the points.",
        ),
        (
            "np.linalg.slogdet(covariance)[1]",
            "np.linalg.det(covariance)",
            "The determinant is used without its logarithm.",
        ),
        (
            "np.linalg.slogdet(covariance)[1]",
            "np.linalg.slogdet(covariance)[0]",
            "`slogdet` returns the sign first. The logarithm is its item 1.",
        ),
        (
            "np.linalg.slogdet(covariance)[1]",
            "np.log(np.linalg.slogdet(covariance)[1])",
            "The logarithm is taken twice. `slogdet` has already taken it.",
        ),
        (
            "np.linalg.slogdet(covariance)[1]",
            "np.linalg.slogdet(covariance)[1] / 2",
            "log det Σ is halved twice. The determinant of L is only the root of that of Σ.",
        ),
        (
            "np.linalg.slogdet(covariance)[1]",
            "np.log(np.linalg.det(covariance))",
            "The determinant has rounded to zero before its logarithm is taken. Use `slogdet`.",
        ),
        (
            "-(squared_distances + log_determinant + len(mean) * np.log(2 * np.pi)) / 2",
            "-squared_distances / 2 + log_determinant + len(mean) * np.log(2 * np.pi)",
            "The factor -½ multiplies only r². It belongs to all three terms.",
        ),
    ],
    "gaussian_search": [
        (
            "np.linalg.cholesky(covariance)",
            "np.diag(np.sqrt(np.diag(covariance)))",
            "The sides follow the compass, so a tilted cloud leaves two corners empty.",
        ),
        (
            "2.3 *",
            "1.96 *",
            "Each coordinate is in range 95% of the time, but the raft needs both to be.",
        ),
        (
            "2.3 *",
            "2.45 *",
            "This encloses the whole 95% ellipse. Its corners hold rafts too, so it is too large.",
        ),
        (
            "np.linalg.cholesky(covariance)",
            "covariance",
            "The sides grow with the variances, which are in square kilometres.",
        ),
    ],
    "gaussian_fit": [
        (
            "points.mean(axis=0)",
            "np.full(points.shape[1], points.mean())",
            "The mean is taken over all entries. Each coordinate has its own.",
        ),
        (
            "points.mean(axis=0)",
            "points.sum(axis=0)",
            "The points are added up, and not averaged.",
        ),
        (
            "/ len(points)",
            "/ points.shape[1]",
            "The covariance is divided by the number of dimensions. Divide by the number of "
            "points.",
        ),
        (
            " / len(points)",
            "",
            "The outer products are added up, and not averaged.",
        ),
        (
            "offsets.T @ offsets",
            "offsets @ offsets.T",
            "This is a (K, K) table of dot products. The transpose belongs on the first factor.",
        ),
        (
            "offsets.T @ offsets / len(points)",
            "np.cov(points)",
            "`np.cov` takes each row for a variable, but here the rows are the points.",
        ),
        (
            "offsets.T @ offsets",
            "(offsets**2).sum()",
            "The offsets' dot products give one number. The covariance needs their outer products.",
        ),
    ],
}
