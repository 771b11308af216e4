"""MuJoCo's batch of simulations, kept between calls. `lib.systems.mujoco_system` runs on it."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import mujoco
import numpy as np
from mujoco.batch import Batch, SimulationError

_ONE_CALLER = threading.Lock()  # callers share a batch, and MuJoCo's log settings


class Simulations:
    """Live views of the first simulations of a batch, laid out in a leading `shape`."""

    def __init__(self, batch: Batch, model: mujoco.MjModel, shape: tuple[int, ...]) -> None:
        self._model, count = model, math.prod(shape)

        def view(rows: np.ndarray) -> np.ndarray:
            return rows[:count].reshape((*shape, *rows.shape[1:]))

        self.batch, self.shape, self.ids = batch, shape, np.arange(count, dtype=np.int32)
        # MuJoCo stores the time, and then x.
        self.states = view(batch.state[:, 1 : 1 + model.nq + model.nv + model.na])
        self.controls = view(batch.ctrl)
        self.pushes = view(batch.xfrc_applied[:, model.dof_bodyid[0], 0])
        self._warnings = view(batch.warning)
        self._memories = view(batch.time), view(batch.qacc_warmstart), self.pushes, self._warnings

    def field(self, name: str) -> np.ndarray:
        """A live view of one of MjData's fields, which every later call of the batch fills."""
        rows = self.batch.bind(name)[: len(self.ids)]
        return rows.reshape((*self.shape, *rows.shape[1:]))

    def start(self, states: np.ndarray) -> None:
        """Begin at these states, with nothing left of an earlier call."""
        for memory in self._memories:
            memory.fill(0)
        self.states[...] = states
        # MuJoCo copies these from the model into the data only once, so an edit would be missed.
        model, count = self._model, len(self.ids)
        if model.nmocap:
            (bodies,) = np.nonzero(model.body_mocapid >= 0)
            self.batch.mocap_pos[:count] = model.body_pos[bodies]
            self.batch.mocap_quat[:count] = model.body_quat[bodies]
        if model.neq:
            self.batch.eq_active[:count] = model.eq_active0

    @contextmanager
    def sparing_the_others(self) -> Iterator[None]:
        """A simulation that runs out of memory raises for the whole batch, once all have run."""
        try:
            yield
        except SimulationError:
            failed = self.batch.status[: len(self.ids)].reshape(self.shape) != 0
            self._warnings[failed] = 1

    def blown_up(self) -> np.ndarray:
        return np.asarray(self._warnings[..., 1].any(axis=-1))


class Pool:
    """One batch, which grows to the largest size asked for. 0 `threads` is one for each CPU."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._last: Simulations | None = None  # making the views takes as long as a small step

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Pool, (self._threads,)  # threads cannot be copied or pickled

    @contextmanager
    def lend(self, model: mujoco.MjModel, shape: tuple[int, ...]) -> Iterator[Simulations]:
        count = math.prod(shape)
        if count == 0:
            raise ValueError("state and control must not be empty, got a batch of no states")
        with _ONE_CALLER:
            if self._last is None or self._last.batch.nsim < count:
                self._last = Simulations(Batch(model, count, self._threads), model, shape)
            elif self._last.shape != shape:
                self._last = Simulations(self._last.batch, model, shape)
            self._last.batch.set_models(model)  # or it would run on a copy, and miss any edit
            # A thousand samples can warn at once; the warning counters say the same quietly.
            before = set_log(logto_console=False, logto_file=False)
            try:
                yield self._last
            finally:
                before.set()


def set_log(**settings: bool) -> mujoco.MjLogConfig:
    """Change where MuJoCo's warnings go, and return the former settings."""
    before, after = mujoco.MjLogConfig.get(), mujoco.MjLogConfig.get()
    for name, value in settings.items():
        setattr(after, name, value)
    after.set()
    return before
