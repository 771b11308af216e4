"""Mistakes in the answers to 06_mppi, as edits of the worked ones, with their diagnoses."""

# ruff: noqa: E501

EXPECTED = "torch.stack(costs).mean(dim=0)"
WEIGHTS = "torch.softmax(-expected_costs / temperature, dim=0)"

MISTAKES = {
    "mppi_weights": [
        ("costs.min()", "costs.max()", "The baseline is the largest cost, so every exponent is positive or zero."),
    ],
    "mppi_temperature": [
        ("(weights**2).sum()", "weights.max()", "The size is measured by the largest weight alone."),
    ],
    "mppi_correction": [
        ("(linear + quadratic)", "linear", "A part is missing. What cancelled only because the two covariances were equal?"),
        ("(plan - base_mean)", "plan", "The base distribution is still centred on zero."),
        ("(plan - base_mean)", "(plan + base_mean)", "The plan is pulled towards the opposite of the base's mean."),
        ("base_mean) @ base_precision", "base_mean) @ torch.linalg.inv(noise_covariance)", "The pull on the plan uses the samples' covariance. From which density does it come?"),
        (" - torch.linalg.inv(noise_covariance)", "", "The density that the samples were drawn from is left out."),
        ("(linear + quadratic)", "(linear - quadratic)", "Sampling too widely makes large noise too common, and your term rewards it further."),
        ("* noise / 2", "* noise", "One part is twice too large. Follow the ½ of each log density."),
        ("temperature * (", "(", "This is the log of a ratio of densities, but a score is divided by λ in the exponent."),
        ("(linear + quadratic)", "(linear + quadratic + ((plan - base_mean) @ base_precision * (plan - base_mean) / 2)[:, None])", "A part that all samples share is kept. A sample with no noise must get 0."),
    ],
    "mppi_robust": [
        (WEIGHTS, "torch.softmax(-torch.cat(costs) / temperature, 0).view(len(models), -1).sum(dim=0)", "This is still the colleague's update: controls that crash on one model keep the weight that they earn on another."),
        (WEIGHTS, "torch.softmax(-torch.stack(costs) / temperature, 1).mean(dim=0)", "Each model gets its own best plan, and those are averaged. No sample is judged on all of the models."),
        (EXPECTED, "torch.stack(costs).amax(dim=0)", "This plans for the worst model. That is a sound idea, but he wants a low expected cost."),
        (EXPECTED, "torch.stack(costs).sum(dim=0)", "The models' costs are added up, so the update gets colder with every model in the list."),
        (EXPECTED, "sum(map(cost, list(__import__('itertools').accumulate(controls, lambda x, u: sum(f(x, u) for f in models) / len(models), initial=state.expand_as(x)))[1:]))", "This is the cost of the average future, which can be safe although one of the futures crashes."),
    ],
}  # fmt: skip
