"""Trains the finder and the reader on rendered scenes, from nothing or from exported models."""

import argparse
import contextlib
import itertools
import multiprocessing
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch

from vision.recognition.network import MODELS
from vision.simulation.solids import Array
from vision.training.fonts import training_fonts
from vision.training.losses import ScenePool
from vision.training.scenes import scene
from vision.training.trainer import Trainer
from vision.training.weights import blend_with, export

Shard = tuple[Array, Array]  # pictures and labels

_SHARD = 50  # scenes that a renderer hands over at once
_FIRST_SHARDS = 10
_STEPS = 10  # between two additions of scenes
_SAVE_SECONDS = 120


def _start_renderer() -> None:
    os.nice(5)
    cv2.setNumThreads(1)


def _render(first_seed: int) -> Shard:
    fonts = training_fonts()
    pictures, labels = zip(*(scene(first_seed + k, fonts) for k in range(_SHARD)), strict=True)
    return np.stack(pictures), np.stack(labels)


def _new_shards(seed: int, renderers: int) -> Iterator[list[Shard]]:
    """Yields the shards rendered since it was last asked. With no renderer processes, it renders two itself."""
    seeds = itertools.count(seed * 10**9, _SHARD)
    if not renderers:
        while True:
            yield [_render(next(seeds)) for _ in range(2)]
    with multiprocessing.Pool(renderers, _start_renderer) as processes:
        shards = processes.imap_unordered(_render, seeds)
        while True:
            ready = []
            with contextlib.suppress(multiprocessing.TimeoutError):
                while True:
                    ready.append(shards.next(timeout=0))
            yield ready


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m vision.training", description=__doc__)
    parser.add_argument("--start", type=Path, help="a folder of models to train further")
    parser.add_argument("--out", type=Path, default=MODELS, help="where to write the models, every two minutes")
    parser.add_argument("--minutes", type=float, default=18, help="how long to train, start-up included")
    parser.add_argument("--rate", type=float, default=2.5e-3, help="the highest learning rate")
    parser.add_argument("--batch", type=int, default=1024, help="crops a step")
    parser.add_argument("--pool", type=int, default=250, help="thousands of scenes to keep, at 200 MB a thousand")
    parser.add_argument("--renderers", type=int, default=(os.cpu_count() or 1) - 1, help="processes that render")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def main() -> None:
    args = _arguments()
    end = time.monotonic() + 60 * args.minutes
    args.out.mkdir(parents=True, exist_ok=True)
    training_fonts()  # once, for all the renderers
    sys.setswitchinterval(2e-4)  # or compiling starves the thread that takes in the scenes
    cv2.setNumThreads(1)

    arrivals = _new_shards(args.seed, args.renderers)
    shards = next(arrivals)  # forks the renderers before PyTorch touches the GPU
    while len(shards) < _FIRST_SHARDS:
        shards += next(arrivals)
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    pool = ScenePool(1000 * args.pool)
    for shard in shards:
        pool.add(*shard)
    trainer = Trainer(pool, args.batch, args.start)
    earlier = {name: onnx.load(args.start / f"{name}.onnx") for name in trainer.networks if args.start}
    start = saved = time.monotonic()
    steps, warm_up = 0, 30 if args.start else 300
    while (left := (end - time.monotonic()) / (end - start)) > 0:
        for shard in next(arrivals):
            pool.add(*shard)
        trainer.rate.fill_(args.rate * min((steps + _STEPS) / warm_up, 1, 0.005 + left / 0.8))
        for _ in range(_STEPS):
            trainer.step()
        steps += _STEPS
        losses = "finder {:.4f}, reader {:.4f}, misread {:.2%}".format(*trainer.losses.tolist())
        if time.monotonic() > saved + _SAVE_SECONDS:
            saved = time.monotonic()
            print(f"{end - saved:.0f} s left: {steps} steps, {pool.added} scenes; {losses}", flush=True)
            export(trainer.average, args.out)
    export(trainer.average, args.out)
    for name, model in earlier.items():
        blend_with(model, args.out / f"{name}.onnx")
    print(f"Trained on {steps * args.batch:,} crops of {pool.added:,} scenes.", flush=True)


if __name__ == "__main__":
    main()
