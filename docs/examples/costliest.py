"""Reports the names that take the most time over a folder of traces.

    spark-submit costliest.py TRACES TABLES

Each executor needs traceconv on its PATH, and must see both folders under the same paths. TABLES
gets a Parquet file for each trace, which later queries can use too.
"""

import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession, functions  # type: ignore

DAMAGED = 3  # all the rest of the trace was written


def convert(trace: Path, table: Path) -> tuple[int, str]:
    done = subprocess.run(["traceconv", trace, "-o", table, "--quiet", "--jobs", "1"],
                          capture_output=True, text=True, errors="replace")
    return done.returncode, done.stderr


def main(traces: Path, tables: Path) -> None:
    tables.mkdir(parents=True, exist_ok=True)
    # Numbers make better names, since Spark skips some and takes others for patterns.
    jobs = [(trace, tables / f"{number}.parquet")
            for number, trace in enumerate(sorted(traces.iterdir()))]
    if not jobs:
        sys.exit(f"{traces} is empty")
    spark = SparkSession.builder.appName("costliest").getOrCreate()
    results = spark.sparkContext.parallelize(jobs, len(jobs)).map(lambda job: convert(*job))

    written = []
    for (trace, table), (status, messages) in zip(jobs, results.collect()):
        if status in (0, DAMAGED):
            written.append(str(table))
        if status != 0:
            verdict = "partly read" if status == DAMAGED else "left out"
            print(f"{verdict}: {trace}\n{messages}", end="", file=sys.stderr)
    if not written:
        sys.exit("no trace could be read")

    slices = spark.read.parquet(*written).where("NOT async")
    slices.groupBy("name").agg(
        functions.sum("self_ns").alias("self_ns"), functions.count("*").alias("calls"),
        functions.countDistinct("file").alias("traces"),
    ).orderBy(functions.desc("self_ns"), "name").show(20, truncate=False)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
