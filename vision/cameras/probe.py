"""Finding cameras, and trying one out."""

import sys
import time
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from tower_core.errors import UserError
from tower_core.messages.camera import Advice
from vision.cameras.advice import FIXES, advice_for
from vision.cameras.captures import camera_label, connect, is_file, open_index, pi_sensor, silence_opencv
from vision.cameras.files import frames_in_file
from vision.recognition.crops import Array
from vision.recognition.reading import Reading
from vision.recognition.recognizer import Recognizer
from vision.settings import PI_CAMERA, CameraSettings


@dataclass(frozen=True)
class FoundCamera:
    camera: int | str
    """As the configuration names it."""
    label: str


@dataclass(frozen=True)
class Probe:
    width: int
    height: int
    frames_per_second: float
    dice: list[Reading]
    advice: dict[Advice, str]


def list_cameras(root: Path = Path("/")) -> list[FoundCamera]:
    if sys.platform == "linux":
        return _usb_cameras(root) + _pi_cameras()
    silence_opencv()
    return [FoundCamera(index, f"Camera {index}") for index in takewhile(_can_open, range(8))]


def probe(settings: CameraSettings, seconds: float = 2.0) -> Probe:
    """Watches for a while and reads the last frame. Raises `UserError` if there is no picture."""
    frame, rate = _play(settings, seconds) if is_file(settings) else _watch(settings, seconds)
    dice = Recognizer().read(frame, None, settings.slant)
    advice = {code: FIXES[code] for code in advice_for(frame, frame, dice, rate)}
    return Probe(frame.shape[1], frame.shape[0], rate, dice, advice)


def _usb_cameras(root: Path) -> list[FoundCamera]:
    """Lists Linux's USB cameras, by their stable names where they have one. A number can change at the next boot."""
    stable = {link.resolve().name: link for link in (root / "dev/v4l/by-id").glob("*")}
    found = []
    for entry in sorted((root / "sys/class/video4linux").glob("video*")):
        try:
            label, index = ((entry / name).read_text(errors="replace").strip() for name in ("name", "index"))
        except OSError:
            continue
        # A camera's later nodes carry metadata, and a Pi has a dozen for its codecs and its own camera port.
        if index == "0" and not label.startswith(("bcm2835", "unicam", "rpivid", "rpi-hevc", "pispbe", "rp1-cfe")):
            found.append(FoundCamera(str(stable.get(entry.name, root / "dev" / entry.name)), label))
    return found


def _pi_cameras() -> list[FoundCamera]:
    return [FoundCamera(PI_CAMERA, f"Raspberry Pi camera ({sensor})")] if (sensor := pi_sensor()) else []


def _can_open(index: int) -> bool:
    capture = open_index(index)
    opened = capture.isOpened()
    capture.release()
    return opened


def _play(settings: CameraSettings, seconds: float) -> tuple[Array, float]:
    with closing(frames_in_file(Path(str(settings.camera)))) as frames:
        for count, (frame, at) in enumerate(frames):
            last = frame, count / at if at else 0.0
            if at >= seconds:
                break
    return last


def _watch(settings: CameraSettings, seconds: float) -> tuple[Array, float]:
    with closing(connect(settings)) as capture:
        frame, count, started = capture.read(), 0, time.monotonic()
        while frame is not None and (elapsed := time.monotonic() - started) < seconds:
            frame, count = capture.read(), count + 1
    if frame is None:
        raise UserError(
            f"No picture comes from {camera_label(settings.camera)}. Check that no other program is using it."
        )
    return frame, count / elapsed
