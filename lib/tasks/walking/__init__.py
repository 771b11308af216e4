"""The walker's four tasks. They share one cost and one set of features, and differ in practice."""

from dataclasses import replace

from lib.gps import Settings
from lib.systems.walker import Walker
from lib.systems.walker_cost import residuals
from lib.tasks.task import Task
from lib.tasks.walking import exams
from lib.tasks.walking.practice import Practice

WALKER = Task(
    name="walker",
    system="walker",
    robot=Walker,
    residuals=residuals,
    cost_scale=2000.0,
    final_weight=10.0,
    features=Walker.features,
    failed=Walker.fallen,
    process_noise=(0.0005,) * 2 + (0.0015,) * 7 + (0.005,) * 2 + (0.025,) * 7,
    stage=Practice(episodes=64),
    rounds=(4, 4, 6),
    trajectories=16,
    horizon=60,
    hidden=(64, 64),
    noise=0.03,
    settings=Settings(
        dual_start=3.0,
        dual_limit=5.0,
        tolerance=0.2,
        tail=20,
        teaching_limit=15.0,
        first_fit_steps=2000,
        fit_steps=400,
        learning_rate=2e-3,
    ),
    exam=exams.FLAT,
)
TERRAIN = replace(
    WALKER,
    name="walker-terrain",
    stage=Practice(slope=13, enough=0.995),
    rounds=(3,) * 3 + (6,) * 6,
    trajectories=28,
    exam=exams.TERRAIN,
)
PUSHES = replace(
    TERRAIN, name="walker-pushes", stage=Practice(push=550, enough=0.99), exam=exams.PUSHES
)
ROUGH = replace(
    TERRAIN,
    name="walker-rough",
    stage=Practice(push=800, slope=16, ramp=3, enough=0.98),
    rounds=(3,) * 3 + (5,) * 8,
    settling=5,
    trajectories=36,
    hidden=(128, 128),
    settings=replace(WALKER.settings, fit_steps=800),
    exam=exams.ROUGH,
)
