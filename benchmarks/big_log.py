"""A log of a million entries: the daemon's start, a history page, and the time and memory of verify and export.

The logs are built once, in about two minutes, and kept in the user's cache folder (about 1 GB).
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from benchmarks.weekend import build
from rules.daemon.ledger import SNAPSHOT_EVERY
from rules.engine.table import VERSION
from rules.log.reader import LogReader
from rules.log.schema import FILE_NAME, MIGRATIONS
from tests.support.mosquitto import Mosquitto
from tests.support.waiting import free_port

DICETOWER = (sys.executable, "-m", "dicetower")
MILLION = 1_000_000
PAGES = {
    "the newest": "history",
    "one table": "history?table=table-7",
    "one player, far back": "history?player=Player%203%20of%2017&before=100000",
    "the first round": "history?event=Open&round=1",
    "nothing matches": "history?player=Nobody",
}
JOBS = {"verify": ("verify",), "export jsonl": ("export",), "export csv": ("export", "--format", "csv")}


def cached(entries: int) -> Path:
    folder = user_cache_path("dicetower") / f"big-log-{entries}-{len(MIGRATIONS)}-{VERSION}-{SNAPSHOT_EVERY}"
    if not (folder / "done").exists():
        print(f"Building {folder}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        build(folder, entries)
        (folder / "done").touch()
    return folder


def _page_seconds(url: str) -> float:
    """The slowest of five."""
    direct, times = urllib.request.build_opener(urllib.request.ProxyHandler({})), []
    for _ in range(5):
        started = time.perf_counter()
        with direct.open(url) as response:
            json.load(response)["rolls"]
        times.append(time.perf_counter() - started)
    return max(times)


def _drop_from_memory(path: Path) -> None:
    """As a reboot would, where the system allows it."""
    if hasattr(os, "posix_fadvise"):
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure_daemon(data: Path) -> bool:
    """It is killed and not stopped, so every start is a start after a crash, with inputs to replay."""
    _drop_from_memory(data / FILE_NAME)
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        mqtt = f'[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}'
        config = Path(folder) / "dicetower.toml"
        config.write_text(f"data = {json.dumps(str(data))}\n{mqtt}\n[web]\nport = {port}\n")
        started = time.perf_counter()
        with subprocess.Popen([*DICETOWER, "run", "--config", config], stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                if not any(line.startswith("Ready.") for line in process.stdout):
                    sys.exit("dicetower did not start.")
                start, usage = time.perf_counter() - started, psutil.Process(process.pid)
                cpu = sum(usage.cpu_times()[:2])
                time.sleep(1)  # The pages' server is still taking in the tables' states.
                pages = {name: _page_seconds(f"http://127.0.0.1:{port}/api/{path}") for name, path in PAGES.items()}
                memory = usage.memory_info().rss / 1e6
            finally:
                process.kill()
    print(f"  start of `dicetower run`, pages included  {start:6.2f} s   target 2 s   (CPU {cpu:.2f} s)")
    for name, seconds in pages.items():
        print(f"  history page, {name:<28}{seconds * 1000:6.0f} ms  target 100 ms")
    print(f"  its memory after that                     {memory:6.0f} MB  target 150 MB")
    return start < 2 and max(pages.values()) < 0.1 and memory < 150


def _run(data: Path, job: tuple[str, ...]) -> tuple[float, float]:
    """CPU seconds, and the peak in MB."""
    process = psutil.Popen([*DICETOWER, "log", *job, "--data", data], stdout=subprocess.DEVNULL)
    if hasattr(process, "cpu_affinity"):
        process.cpu_affinity(process.cpu_affinity()[:1])
    cpu = peak = 0.0
    while process.poll() is None:
        cpu, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss / 1e6)
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"dicetower log {job[0]} failed.")
    return cpu, peak


def _side_by_side(small: Path, large: Path, job: tuple[str, ...]) -> tuple[tuple[float, float], tuple[float, float]]:
    """The small log is done over and over on the large one's core, so that both meet the same load on the machine."""
    with ThreadPoolExecutor(1) as beside:
        long_run = beside.submit(_run, large, job)
        runs = [_run(small, job)]
        while not long_run.done():
            runs.append(_run(small, job))
    return (statistics.mean(cpu for cpu, _ in runs), min(peak for _, peak in runs)), long_run.result()


def measure_jobs(sizes: tuple[int, int]) -> bool:
    met = True
    for name, job in JOBS.items():
        (small_cpu, small_peak), (cpu, peak) = _side_by_side(cached(sizes[0]), cached(sizes[1]), job)
        growth = cpu / sizes[1] / (small_cpu / sizes[0])
        print(f"  {name:<13} {sizes[0]:,}: {small_cpu:.1f} s, {small_peak:.0f} MB;", end=" ")
        print(
            f"{sizes[1]:,}: {cpu:.1f} s, {peak:.0f} MB; time per entry ×{growth:.2f}, memory ×{peak / small_peak:.2f}"
        )
        met &= growth < 1.25 and peak / small_peak < 1.25
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="verify and export the million too; takes minutes")
    sizes = (50_000, MILLION if parser.parse_args().full else 200_000)
    data, *_ = map(cached, (MILLION, *sizes))
    with LogReader(data) as log:
        print(f"{log.head()[0]:,} entries at {len(log.tables())} tables, {log.path.stat().st_size / 1e6:.0f} MB")
    met = measure_daemon(data)
    print("CPU time and peak memory (target: linear and flat, so both factors under 1.25)")
    return int(not (measure_jobs(sizes) and met))


if __name__ == "__main__":
    sys.exit(main())
