"""Every speed goal, with the vendor SDK's script run in turn with ours.

python -m tests.benchmarks.goals      (needs a display; about five minutes)
"""

import compileall
import json
from pathlib import Path
from statistics import median

from covel_desktop.bench.runs import store
from tests.benchmarks import bench_window, launch, settings
from tests.benchmarks.instant_provider import instant_provider
from tests.benchmarks.reference_job import CASES, by_command, by_sdk, write_job
from tests.benchmarks.stalls import application_loop, opened, scratch_home

ROUNDS = 5
DELAY, WIDE = 0.1, 64


def reference_job(loop, home, url):
    path = write_job(home, url, CASES)
    rounds = [
        (
            by_sdk(url, path),
            by_command(home, path),
            loop.run_until_complete(bench_window.whole_job(home, path)),
        )
        for _ in range(ROUNDS)
    ]
    sdk, ours, window = zip(*rounds, strict=True)
    theirs, command = (median(one.seconds for one in runs) for runs in (sdk, ours))
    in_window, stalls = (
        median(seconds for seconds, _ in window),
        [1000 * stall for _, stall in window],
    )
    ratios = ", ".join(f"{a.seconds / b.seconds:.1f}" for a, b in zip(sdk, ours, strict=True))
    print(f"{CASES:,} cases, medians of {ROUNDS}")
    print(f"  SDK script {theirs:.1f} s")
    print(f"  command {command:.1f} s; {theirs / command:.2f}x as fast ({ratios})")
    print(f"  window {in_window:.1f} s; {in_window / command:.2f}x the command's time")
    print(f"  its longest stall: median {median(stalls):.0f} ms; worst {max(stalls):.0f} ms")
    loop.run_until_complete(bench_window.cancel(home, path))


def large_job(loop, home, url):
    small, large = write_job(home, url, CASES), write_job(home, url, 10 * CASES)
    before, *runs = (by_command(home, path) for path in (small, large, large))
    seconds, megabytes = max(one.seconds for one in runs), max(one.megabytes for one in runs)
    print(f"{10 * CASES:,} cases, the slower of two")
    print(
        f"  command {seconds:.1f} s, {megabytes:.0f} MB; {seconds / before.seconds:.1f}x the time"
    )
    loop.run_until_complete(bench_window.stored_runs(home, large))


def slow_provider(home):
    with instant_provider(DELAY) as url:
        run = by_command(home, write_job(home, url, CASES), WIDE)
    latency = json.loads(run.output)["candidates"][0]["latencySeconds"]["p50"]
    first, last = store.full_records(store.load(1).records.ids[[0, -1]].tolist())
    calling, ideal = last.sent_at + last.seconds - first.sent_at, CASES * DELAY / WIDE
    print(f"A provider that takes {1000 * DELAY:.0f} ms, {WIDE} at a time")
    print(f"  {CASES / calling:.0f} calls a second, from the first request to the last answer")
    print(f"  {ideal / calling:.0%} of the ideal; {ideal / run.seconds:.0%} for the whole process")
    print(f"  recorded median latency {1000 * latency:.1f} ms")


async def filtering(home):
    print("2,000 models")
    async with opened(settings.write_large_home(home, 200, 30)):
        await settings.filter_frames()


def main():
    compileall.compile_dir(Path(__file__).parents[2] / "covel_desktop", quiet=1)
    with instant_provider() as url, application_loop() as loop:
        # A child starts with its parent's peak memory, so that is measured before any window opens.
        for job in (large_job, reference_job):
            with scratch_home() as home:
                job(loop, home, url)
        with scratch_home() as home:
            slow_provider(home)
        with scratch_home() as home:
            loop.run_until_complete(filtering(home))
    launch.main()


if __name__ == "__main__":
    main()
