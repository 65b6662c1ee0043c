"""Notices a d10 that lies on or under another die, which the reader network takes for a lone one."""

import math
from dataclasses import replace

import cv2
import numpy as np

from vision.recognition.crops import Array, cut
from vision.recognition.faces import FaceEstimate
from vision.recognition.network import MODELS, load_network

_PILED = 3.25  # log odds; the network was shown as many piles as lone dice
_MOST_SLANT = 20  # degrees; it was shown them from above
_DIE, _SIDE = 68, 110  # in the crop, in pixels

# Its input is the die unrolled round its centre: 24 rings, of 96 bearings and 8 more at each end.
_RADII = np.linspace(0.04, 0.68, 24)[:, None] * _DIE * math.exp(0.1)
_POINTS = _RADII * np.exp(2j * np.pi * (np.arange(-8, 104) - 1.5) / 96) + (1 + 1j) * (_SIDE - 1) / 2
_X, _Y = _POINTS.real.astype(np.float32), _POINTS.imag.astype(np.float32)


def unsure_if_piled(picture: Array, estimate: FaceEstimate) -> FaceEstimate:
    """The estimate, made unsure if it is a sure d10 or tens die in a pile."""
    if not estimate.sure or estimate.face[0] not in ("d10", "d00") or estimate.slant > _MOST_SLANT:
        return estimate
    view = cv2.remap(cut(picture, estimate.place, _SIDE / _DIE, _SIDE), _X, _Y, cv2.INTER_LINEAR)
    centred = view - view.mean(axis=(0, 1))
    (output,) = load_network(MODELS / "piles.onnx")([centred / (centred.std() + 4)])
    piled, apart = np.logaddexp.reduce(output[:2, 0], axis=1)
    return replace(estimate, clear=0.0) if piled - apart > _PILED else estimate
