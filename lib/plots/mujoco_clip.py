"""Clips of any MuJoCo model that moves in a plane, drawn from its poses without OpenGL."""

from typing import Any

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d

from lib._support import validation
from lib.plots.clip import Body, Clip, animate, line
from lib.plots.mujoco_outlines import Outline, outline
from lib.plots.mujoco_poses import Poses, poses, reach
from lib.plots.style import INK, RED

# The world's directions that point right and up in the picture: two sides, then from above.
_VIEWS = np.eye(3)[[[0, 2], [1, 2], [0, 1]]]
_ASPECT = 2.2
_CAMERA_SMOOTHING = 0.3  # s


def planar_clip(
    model: mujoco.MjModel,
    states: Any,
    dt: float,
    *,
    title: str = "",
    pushes: Any = None,
    pixels: int = 260,
) -> Clip:
    """A clip of (T, n) states or (T, nq) positions, `dt` seconds apart.

    The camera follows a model that travels, past a grid that is labelled in metres.
    `pushes`, the force along +x during each step, shows as an arrow. `pixels` is the height.
    """
    frames = poses(model, states, dt)
    pixels = validation.count("pixels", pixels)
    axes = _plane_of_motion(model, frames.first)
    places = frames.positions @ axes.T  # (frames, bodies, 2)
    turned = frames.rotations @ (axes[0] @ frames.rotations[0])[..., None]
    right, up = np.moveaxis(turned[..., 0] @ axes.T, -1, 0)
    angles = np.arctan2(up, right)  # (frames, bodies), since the first frame

    shapes: dict[int, list[Outline]] = {}
    for geom, body in enumerate(model.geom_bodyid):
        if shape := outline(model, frames.first, geom, axes):
            shapes.setdefault(body, []).append(shape)
    moving = [body for body in shapes if model.body_treeid[body] >= 0]
    if not moving:
        raise ValueError("model must have a visible geom on a body that moves, got none")
    moving.sort(key=lambda body: round(np.cross(*axes) @ frames.positions[0, body], 6))
    extremes = np.concatenate(
        [_extremes(shape, places[:, b], angles[:, b]) for b in moving for shape in shapes[b]], 1
    )
    size = reach(model, frames)
    camera, low, high = _framing(extremes, frames.centre @ axes.T, size, frames.dt)

    lines, labels = _grid(camera, low, high, pixels)
    bodies = [lines]
    for body in sorted(shapes.keys() - moving) + moving:
        drawn = "".join(shape.svg() for shape in shapes[body])
        bodies.append(Body(drawn, places[:, body, 0], places[:, body, 1], angles[:, body]))
    if pushes is not None:
        bodies.append(_push_arrows(model, frames, axes, pushes, len(states) - 1, size))
    bodies.append(labels)
    view = (low[0], high[0], low[1], high[1])
    return animate(bodies, frames.dt, view, title=title, camera=tuple(camera.T), pixels=pixels)


def _plane_of_motion(model: mujoco.MjModel, data: mujoco.MjData) -> np.ndarray:
    """The (2, 3) axes of the plane that holds every slide, and is square on to every hinge."""
    hinge = model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE
    slide = model.jnt_type == mujoco.mjtJoint.mjJNT_SLIDE
    for axes in _VIEWS:
        towards_viewer = np.abs(data.xaxis @ np.cross(*axes))
        if (hinge & (towards_viewer > 0.999) | slide & (towards_viewer < 0.01)).all():
            return axes
    raise ValueError(
        "model must move in the x-z, y-z or x-y plane, on hinges and slides alone; "
        "lib.plots.mujoco_render.rendered_clip draws any other"
    )


def _extremes(shape: Outline, place: np.ndarray, angle: np.ndarray) -> np.ndarray:
    """The lower left and upper right corners of a shape in each frame, (frames, 2, 2)."""
    turned = np.exp(1j * angle)[:, None] * (shape.points @ [1, 1j])
    points = place[:, None] + np.stack([turned.real, turned.imag], axis=-1)
    return np.stack([points.min(axis=1) - shape.radius, points.max(axis=1) + shape.radius], axis=1)


def _framing(
    points: np.ndarray, centre: np.ndarray, size: float, dt: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The camera's (frames, 2) path, and the corners of a view from it that holds all points."""
    travels = np.ptp(centre, axis=0) > size * np.array([2.0, 1.2])
    camera = travels * gaussian_filter1d(centre, _CAMERA_SMOOTHING / dt, axis=0, mode="nearest")
    seen = points - camera[:, None]
    low, high = seen.min(axis=(0, 1)), seen.max(axis=(0, 1))
    width, height = high - low + 0.7 * size
    half = max(height, width / _ASPECT) / 2 * np.array([_ASPECT, 1])
    return camera, (low + high) / 2 - half, (low + high) / 2 + half


def _grid(camera: np.ndarray, low: np.ndarray, high: np.ndarray, pixels: int) -> tuple[Body, Body]:
    """Lines that stand still in the world, and their labels along the bottom of the view."""
    pixel = (high[1] - low[1]) / pixels
    first, last = camera.min(axis=0) + low, camera.max(axis=0) + high
    least = max(50 * pixel, (last - first).max() / 500)
    spacing = next(s for s in 10 ** np.floor(np.log10(least)) * np.r_[1, 2, 5, 10] if s >= least)
    xs, ys = (
        spacing * np.arange(round(start / spacing), round(end / spacing) + 1)
        for start, end in zip(first, last, strict=True)
    )
    ends = [[(x, first[1]), (x, last[1])] for x in xs] + [[(first[0], y), (last[0], y)] for y in ys]
    labels = "".join(
        f'<text transform="translate({x:g}) scale({pixel:g},{-pixel:g})" x="3" y="-4" '
        f'font-family="sans-serif" font-size="11" fill="{INK}">{x:g} m</text>'
        for x in xs
    )
    lines = "".join(line(pair, pixel, "#e8e8e8") for pair in ends)
    return Body(lines), Body(labels, y=camera[:, 1] + low[1])


def _push_arrows(
    model: mujoco.MjModel, frames: Poses, axes: np.ndarray, pushes: Any, steps: int, size: float
) -> Body:
    """An arrow from each side towards the pushed body, seen in the frames when it pushes."""
    forces = validation.floats("pushes", pushes, (steps,))
    intervals = len(frames.qpos) - 1
    by_frame = forces[: intervals * frames.stride].reshape(intervals, frames.stride).sum(axis=1)
    arrows = ""
    for sign in (1, -1):
        strokes = [(-0.8, 0), (-0.2, 0), (-0.35, 0.1), (-0.2, 0), (-0.35, -0.1)]
        shown = np.where(sign * by_frame > 0, "1", "0")
        arrows += (
            f'<g opacity="{shown[0]}"><animate attributeName="opacity" calcMode="discrete" '
            f'values="{";".join(shown)}" dur="{intervals * frames.dt:g}s" '
            f'repeatCount="indefinite"/>{line(sign * size * np.array(strokes), size / 20, RED)}</g>'
        )
    body = model.dof_bodyid[0]
    target = frames.positions[:, body] + frames.rotations[:, body] @ model.body_ipos[body]
    return Body(arrows, *axes @ target.T)
