"""Things to control. `step(x, u)` and `cost(x, u)` take arrays or tensors of any leading shape.

A system states its `bounds`, and the controller keeps to them. Only MuJoCo's motors also saturate.
Each continuous one gives a `problem()`, which any method can solve.
"""
