"""What the speed benchmarks share."""

import os
import subprocess
import sys
import time


def seconds(task, repeats=3, warm=True):
    """The shortest of `repeats` runs, and the last result."""
    if warm:
        task()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = task()
        times.append(time.perf_counter() - start)
    return min(times), result


def run(*command, **options):
    """Run a command, with this environment's programs first on the path, and return the finished process."""
    env = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    return subprocess.run([str(part) for part in command], env=env, capture_output=True, text=True, **options)


def checked(*command, **options):
    done = run(*command, **options)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def seconds_and_gigabytes(*command):
    """Wall time, and the peak of the memory that a command and its children hold together."""
    import psutil

    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        try:
            held = [each.memory_full_info() for each in [process, *process.children(recursive=True)]]
            peak = max(peak, sum(getattr(each, "pss", each.rss) for each in held))  # shared pages count once
        except psutil.Error:
            continue
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, peak / 1e9


def compare(work, ours, peer, theirs):
    ratio = (
        f"{theirs / ours:,.{2 if theirs < 2 * ours else 1}f} times faster"
        if theirs >= ours
        else f"{ours / theirs:.2f} times as long"
    )
    print(f"| {work} | {ours:.3f} s | {peer} | {theirs:.3f} s | {ratio} |", flush=True)


def main(benchmarks):
    """Run those named on the command line, or all."""
    for name in sys.argv[1:] or benchmarks:
        benchmarks[name]()
