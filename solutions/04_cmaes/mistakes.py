"""Mistakes in the exercises of 04_cmaes: (worked text, its replacement, diagnosis)."""

MISTAKES = {
    "cmaes_weights": [
        (
            "np.log((len(costs) + 1) / 2)",
            "np.log(len(costs) + 1 / 2)",
            "Every weight is NaN, as when an empty half is divided by its sum. Is each raw number"
            " ln((K + 1) / 2) - ln(rank)?",
        ),
        (
            "np.log((len(costs) + 1) / 2)",
            "np.log(len(costs) + 1) / 2",
            "The logarithm is halved. The division by 2 belongs inside it.",
        ),
        (
            "np.log((len(costs) + 1) / 2)",
            "np.log(len(costs) / 2)",
            "The first term uses K / 2. It needs (K + 1) / 2.",
        ),
        (
            "np.log((len(costs) + 1) / 2)",
            "np.log(len(costs) // 2 + 0.5)",
            "(K + 1) / 2 is rounded, which is wrong for an odd K.",
        ),
        (
            "np.argsort(costs)) + 1",
            "np.argsort(costs))",
            "The ranks are counted from 0, whose logarithm is infinite. Count from 1.",
        ),
        (
            "good / good.sum() - penalty * bad / bad.sum()",
            "good / good.sum() + penalty * bad / good.sum()",
            "The negative numbers are divided by the sum of the positive ones. Each half has its "
            "own sum.",
        ),
        (
            "good / good.sum() - penalty * bad / bad.sum()",
            "raw / good.sum()",
            "Both halves are scaled by one factor. Scale them separately.",
        ),
        (
            "good / good.sum() - penalty * bad / bad.sum()",
            "raw / raw.sum()",
            "All the numbers are divided by their total. Scale the two halves separately.",
        ),
        (
            "good / good.sum() - penalty * bad / bad.sum()",
            "raw / abs(raw).sum()",
            "All the numbers are divided by their total size. Scale the two halves separately.",
        ),
        (
            "good / good.sum() - penalty * bad / bad.sum()",
            "good / good.sum() + penalty * bad",
            "The negative numbers are multiplied by the penalty, but not divided by their sum.",
        ),
        (
            "good / good.sum() - penalty * bad / bad.sum()",
            "good / good.sum() - bad / bad.sum() / (penalty or 1)",
            "The negative weights are divided by the penalty. They must sum to -penalty.",
        ),
        (
            "good / good.sum() - penalty * bad / bad.sum()",
            "raw",
            "These are the raw numbers. Each half must still be scaled.",
        ),
    ],
    "cmaes_path": [
        (
            "weights.clip(min=0)",
            "np.abs(weights)",
            "The negative weights are made positive. They must be set to zero.",
        ),
        (
            "1 / (good**2).sum()",
            "1 / (weights**2).sum()",
            "K_eff includes the negative weights. Take it from the positive weights alone.",
        ),
        (
            "1 / (good**2).sum()",
            "(good**2).sum()",
            "K_eff is upside down. It is 1 over the sum of the squares.",
        ),
        (
            "1 / (good**2).sum()",
            "(good > 0).sum()",
            "K_eff is taken to be the number of positive weights. That holds only if they are "
            "equal.",
        ),
        (
            "1 / (good**2).sum()",
            "(1 / good[good > 0] ** 2).sum()",
            "K_eff adds up reciprocals. Add the squares first, and then take the reciprocal.",
        ),
        (
            "(good @ steps)",
            "(weights @ steps)",
            "The mean step includes the negative weights. Only the positive ones move the mean.",
        ),
        (
            "(good @ steps)",
            "steps.mean(axis=0)",
            "The steps are averaged without their weights.",
        ),
        (
            "(good @ steps)",
            "(good @ steps) / len(steps)",
            "The mean step is also divided by K. The positive weights already sum to 1.",
        ),
        (
            "np.sqrt(rate * (2 - rate) * size)",
            "np.sqrt(rate * (2 - rate)) * size",
            "K_eff stands outside the square root. It belongs under it.",
        ),
        (
            "np.sqrt(rate * (2 - rate) * size)",
            "rate * (2 - rate) * size",
            "The square root is missing.",
        ),
        (
            "np.sqrt(rate * (2 - rate) * size)",
            "rate * (2 - rate) * np.sqrt(size)",
            "c (2 - c) stands outside the square root. It belongs under it.",
        ),
        (
            "np.sqrt(rate * (2 - rate) * size)",
            "np.sqrt(rate * (1 - rate) * size)",
            "The root holds c (1 - c). It needs c (2 - c).",
        ),
        (
            "np.sqrt(rate * (2 - rate) * size)",
            "rate",
            "This is a plain moving average. The mean step needs the square root as its factor.",
        ),
        (
            "(1 - rate) * path",
            "rate * path",
            "The old path is multiplied by c. It keeps the share 1 - c.",
        ),
    ],
    "cmaes_signal": [
        (
            "from_drift + from_noise",
            "from_drift",
            "This is the squared length of the path's mean. The noise lengthens the path too.",
        ),
        (
            "(1 - rate) ** generations",
            "0.0",
            "This is the limit after many generations. The path starts at zero, and takes time to"
            " fill.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "len(drift)",
            "The noise has its full size from the start. But the path starts at zero.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "1 - faded**2",
            "The noise of only one entry is counted. The path has n entries.",
        ),
        (
            "(1 - faded**2)",
            "(1 - faded)",
            "The variance fades as fast as the mean. What does a factor do to a variance?",
        ),
        (
            "((1 - faded) / rate) ** 2",
            "(1 - faded**2) / (rate * (2 - rate))",
            "The drifts are added as if they were independent. They all point the same way.",
        ),
        (
            "from_drift + from_noise",
            "from_noise",
            "The drift is left out.",
        ),
        (
            "from_drift + from_noise",
            "np.sqrt(from_drift + from_noise)",
            "This is a length. Return the expected squared length.",
        ),
        (
            "from_drift + from_noise",
            "np.sqrt(from_drift) + from_noise",
            "The length of the path's mean is not squared.",
        ),
        (
            "from_drift + from_noise",
            "(np.sqrt(from_drift) + np.sqrt(from_noise)) ** 2",
            "The lengths of drift and noise are added, as if they always pointed the same way.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "size * len(drift) * (1 - faded**2)",
            "The noise is given the covariance I. Its covariance is I / K_eff.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "len(drift) * (1 - faded**2) / size",
            "The noise is divided by K_eff, but the update's factor multiplies it by K_eff again.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "len(drift) * gain / size * ((1 - faded) / rate) ** 2",
            "The noises are added as if they all pointed the same way. They are independent.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "len(drift) * gain / size * generations",
            "The noise of earlier generations does not fade.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "len(drift) * (1 - faded) ** 2",
            "The noise's series has the wrong sum. Square each term's factor, and then add them "
            "up.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "len(drift) * (1 - faded**2) / gain",
            "The update's factor is not applied to the noise.",
        ),
        (
            "gain * (drift @ drift)",
            "(drift @ drift)",
            "The update's factor is not applied to the drift.",
        ),
        (
            "gain * (drift @ drift)",
            "np.sqrt(gain) * (drift @ drift)",
            "The update's factor is not squared in the drift's part.",
        ),
        (
            "gain * (drift @ drift)",
            "gain / size * (drift @ drift)",
            "K_eff is missing from the drift's part. It cancels only in the noise's.",
        ),
        (
            "gain * (drift @ drift)",
            "gain * np.linalg.norm(drift)",
            "The length of the drift is not squared.",
        ),
        (
            "gain * (drift @ drift)",
            "gain * drift.sum() ** 2",
            "The drift's entries are added before they are squared.",
        ),
        (
            "((1 - faded) / rate) ** 2",
            "(1 - faded) ** 2",
            "The drift's geometric series lacks its denominator.",
        ),
        (
            "((1 - faded) / rate) ** 2",
            "generations**2",
            "The drift of earlier generations does not fade.",
        ),
        (
            "((1 - faded) / rate) ** 2",
            "((1 - faded) / rate)",
            "The sum of the drift's series is not squared.",
        ),
        (
            "(1 - rate) ** generations",
            "(1 - rate) ** (generations + 1)",
            "The series have one term too many. After g generations there have been g updates.",
        ),
        (
            "(1 - rate) ** generations",
            "(1 - rate) ** max(generations - 1, 0)",
            "The series have one term too few. After g generations there have been g updates.",
        ),
    ],
    "cmaes_covariance": [
        (
            "C + c_1 * rank_one + c_mu * rank_mu",
            "C + c_1 * rank_one + c_mu * (rank_mu - weights.sum() * c_1 * rank_one)",
            "The second update starts from the result of the first. Both terms subtract the old C.",
        ),
        (
            "C + c_1 * rank_one + c_mu * rank_mu",
            "c_1 * rank_one + c_mu * rank_mu",
            "This is only the change. Add it to C.",
        ),
        (
            "C + c_1 * rank_one",
            "(1 - c_1 - c_mu) * C + c_1 * rank_one",
            "C fades twice. The two terms already subtract their shares of it.",
        ),
        (
            "np.outer(path, path) - C",
            "np.outer(path, path)",
            "The rank-one term does not subtract C.",
        ),
        (
            "np.outer(path, path)",
            "path * path.T",
            "`path * path` is a vector of squares. The rank-one term is the (n, n) outer product.",
        ),
        (
            " - weights.sum() * C",
            "",
            "The rank-μ term does not subtract C.",
        ),
        (
            "weights.sum() * C",
            "len(weights) * C",
            "C is subtracted once for each step. Each of those must carry that step's weight.",
        ),
        (
            "weights.sum() * C",
            "abs(weights).sum() * C",
            "The weights lose their signs where they multiply C.",
        ),
        (
            "(weights[:, None] * steps).T @ steps",
            "(weights[:, None] ** 2 * steps).T @ steps",
            "The weights enter twice. Weigh only one of the two factors.",
        ),
        (
            "(weights[:, None] * steps).T @ steps",
            "np.outer(weights @ steps, weights @ steps)",
            "This is the outer product of the average step. Each step has an outer product of its"
            " own.",
        ),
        (
            "(weights[:, None] * steps).T @ steps",
            "weights @ (steps**2).sum(axis=1)",
            "Each step gives a dot product, which is one number. It needs an outer product.",
        ),
        (
            "(weights[:, None] * steps).T @ steps",
            "steps.T @ steps",
            "The outer products are added up without their weights.",
        ),
    ],
    "cmaes_loop": [
        (
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "sigma * np.exp(r * np.linalg.norm(p_sigma) / usual - 1)",
            "In the rule for σ, r must multiply the whole bracket, with its -1.",
        ),
        (
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "sigma * np.exp(r * (p_sigma @ p_sigma / usual - 1))",
            "The rule for σ uses the path's squared length. It needs the length.",
        ),
        (
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "sigma * np.exp(r * (np.linalg.norm(p_c) / usual - 1))",
            "The rule for σ reads p_c. It needs p_σ, the path of the draws.",
        ),
        (
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) / np.sqrt(n) - 1))",
            "The path's length is compared with √n. Compare it with `usual`.",
        ),
        (
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) - usual))",
            "The rule for σ needs the ratio of the path's length to `usual`, and not their "
            "difference.",
        ),
        (
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "sigma * np.exp(c_sigma * (np.linalg.norm(p_sigma) / usual - 1))",
            "σ changes at the rate c_σ. Its rate is r.",
        ),
        (
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "sigma + np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "The exponential is added to σ. It must multiply it.",
        ),
        (
            "sigma * np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))",
            "σ is replaced by the exponential. It must be multiplied by it.",
        ),
        (
            "cost(mean + sigma * y)",
            "cost(mean + y)",
            "The samples are made without σ. A sample is the mean plus σ times a step.",
        ),
        (
            "cost(mean + sigma * y)",
            "cost(mean + sigma * z)",
            "The samples are made from the draws, so they lack the shape C.",
        ),
        (
            "cost(mean + sigma * y)",
            "cost(y)",
            "The cost is taken of the steps. It needs the samples.",
        ),
        (
            "cost(mean + sigma * y)",
            "cost(means[0] + sigma * y)",
            "The samples are always made round the first mean.",
        ),
        (
            "np.linalg.cholesky(C).T",
            "np.linalg.cholesky(sigma**2 * C).T",
            "The steps already contain σ, so it is applied twice. A is the factor of C alone.",
        ),
        (
            "np.linalg.cholesky(C).T",
            "np.linalg.cholesky(C)",
            "The draws are rows, so the Cholesky factor must be transposed.",
        ),
        (
            "np.linalg.cholesky(C).T",
            "C",
            "The draws are multiplied by C itself. They need its Cholesky factor.",
        ),
        (
            "np.linalg.cholesky(C).T",
            "np.eye(n)",
            "The steps never take the new shape. Factor C again in each generation.",
        ),
        (
            "mean + sigma * (w.clip(min=0) @ y)",
            "mean + w.clip(min=0) @ y",
            "The mean moves without σ.",
        ),
        (
            "mean + sigma * (w.clip(min=0) @ y)",
            "mean + sigma * (w.clip(min=0) @ z)",
            "The mean moves along the draws. It must follow the steps.",
        ),
        (
            "mean + sigma * (w.clip(min=0) @ y)",
            "mean + sigma * (w.clip(min=0) @ (mean + sigma * y))",
            "The mean moves by the average sample. It must move by σ times the average step.",
        ),
        (
            "p_sigma = extend(p_sigma, z, w, c_sigma)",
            "p_sigma, pending = (pending if len(means) > 1 else p_sigma), None\n        pending = "
            "extend(p_sigma, z, w, c_sigma)",
            "σ is updated from the old path. Extend the path first.",
        ),
        (
            "p_c = extend(p_c, y, w, c_c)",
            "p_c = pending if len(means) > 1 else p_c\n        pending = extend(p_c, y, w, c_c)",
            "C is updated from the old path. Extend the path first.",
        ),
        (
            "reshape(C, p_c,",
            "reshape(C, p_sigma,",
            "`reshape` is given p_σ. It needs p_c, the path of the steps.",
        ),
        (
            "reshape(C, p_c, y, z, w)",
            "reshape(C, p_c, z, y, w)",
            "`reshape` is given the draws and the steps in the wrong order.",
        ),
        (
            "reshape(C, p_c, y, z, w)",
            "reshape(C, p_c, y, z, w.clip(min=0))",
            "`reshape` is given only the positive weights. It needs them all.",
        ),
        (
            "w = weigh(cost(mean + sigma * y))",
            "w = weigh(cost(mean + sigma * y)).clip(min=0)",
            "The negative weights are dropped for every use. Only the mean leaves them out.",
        ),
        (
            "sigma**2 * C",
            "sigma * C",
            "The covariances are σ C. They must be σ² C.",
        ),
        (
            "sigma**2 * C",
            "C",
            "The shapes C come back. Return the covariances, σ² C.",
        ),
        (
            "[sigma**2 * C]",
            "[C]",
            "The first covariance lacks its factor σ².",
        ),
    ],
    "cmaes_paired": [
        (
            "1 / (net @ net)",
            "1 / (first @ first + second @ second)",
            "This is her update, unchanged. Which assumption behind K_eff do pairs break?",
        ),
        (
            "1 / (net @ net)",
            "2 / (first @ first + second @ second)",
            "K_eff is doubled. No fixed factor is right, since it matters which samples have "
            "weight.",
        ),
        (
            "1 / (net @ net)",
            "0.5 / (first @ first + second @ second)",
            "K_eff is halved. That makes the path shorter still.",
        ),
        (
            "1 / (net @ net)",
            "1 / ((first + second) @ (first + second))",
            "The members of a pair are counted as one step taken twice. They point opposite ways.",
        ),
        (
            "weights.clip(min=0)",
            "weights",
            "The negative weights take part. Only the positive ones move the mean.",
        ),
        (
            "1 / (net @ net)",
            "1 / ((np.r_[first, second][::2] - np.r_[first, second][1::2]) ** 2).sum()",
            "Neighbouring rows are taken for the pairs. Row k is paired with row k + K/2.",
        ),
        (
            "1 / (net @ net)",
            "1 / ((weights[: len(net)] - weights[len(net) :]) ** 2).sum()",
            "The negative weights take part in the factor. Only the positive ones make ȳ.",
        ),
        (
            "1 / (net @ net)",
            "1 / (first @ first + second @ second - first @ second)",
            "Each pair's cross term is counted once. Multiplying out gives it twice.",
        ),
        (
            "1 / (net @ net)",
            "1 / (first @ first)",
            "Only the first half's weights are counted. The second half's move the mean too.",
        ),
        (
            "1 / (net @ net)",
            "1 / abs(first**2 - second**2).sum()",
            "The weights are squared before the members of a pair are combined.",
        ),
        (
            "1 / (net @ net)",
            "net @ net",
            "The new effective sample size is upside down.",
        ),
        (
            "1 / (net @ net)",
            "1 / abs(net).sum()",
            "The coefficients are not squared. What does a factor do to a covariance?",
        ),
        (
            "1 / (net @ net)",
            "len(net)",
            "The number of pairs is used for K_eff. The factor must depend on the weights.",
        ),
        (
            "net @ steps[: len(net)]",
            "(first + second) @ steps[: len(net)]",
            "The path is extended by something other than ȳ. The second half's steps point the "
            "other way.",
        ),
        (
            "np.sqrt(rate * (2 - rate) * size)",
            "np.sqrt(rate * (2 - rate)) * size",
            "The new effective sample size stands outside the square root.",
        ),
    ],
    "cmaes_fold": [
        (
            "high - np.abs(phase - width)",
            "samples.clip(low, high)",
            "This clips: every sample beyond a wall lands on it. Reflect them.",
        ),
        (
            "high - np.abs(phase - width)",
            "low + phase % width",
            "This wraps round to the opposite wall. Reflect in the wall that was hit.",
        ),
        (
            "high - np.abs(phase - width)",
            "np.where(samples < low, 2 * low - samples, np.minimum(samples, 2 * high - samples))",
            "Each sample is reflected only once. A far sample bounces more than once.",
        ),
        (
            "high - np.abs(phase - width)",
            "low + np.abs(phase - width)",
            "The whole box is mirrored. A sample in the box must stay put.",
        ),
        (
            "(samples - low) %",
            "samples %",
            "The remainder is measured from zero, but the box begins at `low`.",
        ),
        (
            "high - np.abs(phase - width)",
            "width - np.abs(phase - width)",
            "The images are measured from `low`, which is never added back.",
        ),
        (
            "high - np.abs(phase - width)",
            "low + phase",
            "The way back is missing. An entry in the second half of the period is still outside "
            "the box.",
        ),
        (
            "high - np.abs(phase - width)",
            "low + np.minimum(phase % width, width - phase % width)",
            "The picture repeats after one width. There and back is longer than that.",
        ),
        (
            "high - np.abs(phase - width)",
            "np.where(samples < low, 2 * low - samples, np.minimum(samples, 2 * high - "
            "samples)).clip(low, high)",
            "A far sample is reflected once and then clipped. It must go on bouncing.",
        ),
        (
            "high - np.abs(phase - width)",
            "np.minimum(once := np.maximum(samples, 2 * low - samples), 2 * high - once)",
            "Each wall reflects only once. A far sample bounces more often.",
        ),
        (
            "high - np.abs(phase - width)",
            "np.where(samples < low, low + (low - samples) % width, np.where(samples > high, high"
            " - (samples - high) % width, samples))",
            "A far sample always comes back from the wall that it crossed first. Each bounce "
            "turns it round.",
        ),
        (
            "high - np.abs(phase - width)",
            "np.where(phase > width, high - phase, low + phase)",
            "On the way back, the whole phase is taken from `high`. Only the part beyond the wall"
            " counts.",
        ),
        (
            "(samples - low) % (2 * width)",
            "np.fmod(samples - low, 2 * width)",
            "The remainder is negative below the box. `np.fmod` keeps the sign, and `%` does not.",
        ),
        (
            "high - low",
            "high",
            "The width of the box is taken to be `high`. The box need not begin at zero.",
        ),
    ],
}
