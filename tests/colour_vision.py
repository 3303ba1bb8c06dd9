"""Colours as people with no green or no red cones see them, and how far apart they then are."""

import numpy as np

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
VISIONS = {
    "usual": np.eye(3),
    "deuteranopia": np.array(
        [
            [0.367322, 0.860646, -0.227968],
            [0.280085, 0.672501, 0.047413],
            [-0.01182, 0.04294, 0.968881],
        ]
    ),
    "protanopia": np.array(
        [
            [0.152286, 1.052583, -0.204868],
            [0.114503, 0.786281, 0.099216],
            [-0.003882, -0.048116, 1.051998],
        ]
    ),
}
_TO_CONES = np.array(
    [[0.412221, 0.536333, 0.051446], [0.211903, 0.6807, 0.107397], [0.088302, 0.281719, 0.629979]]
)
_TO_OKLAB = np.array(
    [
        [0.210454, 0.793618, -0.004072],
        [1.977998, -2.428592, 0.450594],
        [0.025904, 0.782772, -0.808676],
    ]
)


def linear(levels):
    shares = np.asarray(levels) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def seen(levels, vision):
    return np.clip(linear(levels) @ VISIONS[vision].T, 0, 1)


def distances(levels, vision):
    """Between each two colours, in Oklab, where black to white is 100."""
    places = 100 * np.cbrt(seen(levels, vision) @ _TO_CONES.T) @ _TO_OKLAB.T
    return np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(len(places), 1)]


def contrast(levels, paper):
    """WCAG's ratio."""
    ink, ground = (linear(one) @ [0.2126, 0.7152, 0.0722] + 0.05 for one in (levels, paper))
    return np.maximum(ink / ground, ground / ink)
