/** How to produce each format. docs/formats.md has the details. */
export const RECIPES = [
  {
    format: "Your own program",
    about: "C, C++ or Fortran on Linux. The trace names its data and source lines.",
    command: "perfloom cc --memory gcc -O2 -fopenmp main.c && perfloom record -o trace.parquet -- ./a.out",
  },
  {
    format: "TAU, Score-P, IPM, Caliper",
    about:
      "A folder of profile.* files, tauprofile.xml, a .ppk, a .cubex, IPM's XML or Caliper's JSON. Drop several runs to compare them.",
    command: "TAU_CALLPATH=1 TAU_CALLPATH_DEPTH=100 TAU_COMM_MATRIX=1 mpirun -n 4 tau_exec ./a.out",
  },
  {
    format: "OTF2 timeline",
    about: "From Score-P, TAU or EZTrace. Drop the whole folder that holds the .otf2 file.",
    command: "SCOREP_ENABLE_TRACING=true mpirun -n 4 ./a.out",
  },
  {
    format: "TAU trace",
    about: "The folder of .trc and .edf files, merged or not.",
    command: "TAU_TRACE=1 mpirun -n 4 tau_exec ./a.out",
  },
  {
    format: "Chrome trace JSON",
    about: "From PyTorch, Clang, Node.js and others: one file, or one for each rank.",
    command: "clang -ftime-trace -c main.c",
  },
  {
    format: "perf, gprof, callgrind, pprof",
    about: "Their text or binary profiles, and folded stacks.",
    command: "perf record -g ./a.out && perf script > profile.txt",
  },
  {
    format: "Table of runs",
    about:
      "CSV or Parquet with a row per run: settings such as threads, nodes and freq_mhz, then seconds, power_w or counters. Extra-P's inputs open too.",
    command: `echo threads,seconds > runs.csv; for n in 1 2 4 8 16; do OMP_NUM_THREADS=$n /usr/bin/time -a -o runs.csv -f "$n,%e" ./a.out; done`,
  },
  {
    format: "History of runs",
    about: "A table with a row for each commit. Run this after each one.",
    command: `[ -f history.csv ] || echo commit,seconds > history.csv; /usr/bin/time -a -o history.csv -f "$(git rev-parse --short HEAD),%e" ./a.out`,
  },
  {
    format: "Archive of runs",
    about: "Add each run's files to one. Later runs can then be checked against it.",
    command: "perfloom archive add runs old-run/ && perfloom check new-run/ --baseline runs",
  },
  {
    format: "perf stat",
    about: "Text, CSV or JSON, with or without intervals. Drop a file for each run, with its settings in the name.",
    command: "perf stat -e duration_time,cycles,instructions,cache-misses,branch-misses -o run.threads4.txt ./a.out",
  },
  {
    format: "PAPI",
    about: "The folder papi_hl_output, from a program that marks regions with the high-level interface.",
    command: "PAPI_EVENTS=PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_L3_TCM ./a.out",
  },
  {
    format: "likwid",
    about: "Counters and energy from likwid-perfctr.",
    command: "likwid-perfctr -C 0-3 -g ENERGY -O -o likwid.csv ./a.out",
  },
  {
    format: "turbostat",
    about: "Power of processors and memory. Logs of RAPL's counters and a power meter's timestamped CSV open too.",
    command: "sudo turbostat --quiet --interval 1 --enable Time_Of_Day_Seconds --out turbostat.txt",
  },
  {
    format: "nvidia-smi",
    about: "Power of each GPU. Drop it with the run's trace to get energy by region.",
    command: "nvidia-smi --query-gpu=timestamp,index,power.draw --format=csv -lms 200 > gpu.csv",
  },
  {
    format: "Slurm",
    about: "Time and energy of finished jobs.",
    command: "sacct -P -o JobID,JobName,State,NNodes,ElapsedRaw,ConsumedEnergyRaw > jobs.txt",
  },
  {
    format: "Valgrind lackey",
    about: "Any program, unchanged, but without threads. Pin, DynamoRIO, Dinero, ChampSim and gem5 traces open too.",
    command: "valgrind --tool=lackey --trace-mem=yes --log-file=trace.txt ./a.out",
  },
  {
    format: "perf mem",
    about: "Sampled accesses, where the hardware supports it.",
    command: "perf mem record ./a.out && perf mem -D -x, report > trace.csv",
  },
  {
    format: "Memory trace",
    about: "Parquet, CSV or TSV with the column address, and optionally thread, op, size, seq and pc.",
    command: "perfloom convert trace.csv -o trace.parquet",
  },
  {
    format: "Counted pages",
    about: "A table with page, thread, count and optionally first_seq, for traces too large to move.",
    command: `duckdb -csv -c "SELECT address >> 12 AS page, thread, count(*) AS count, min(seq) AS first_seq FROM 'trace.parquet' GROUP BY ALL" > pages.csv`,
  },
] as const;

export type Recipe = (typeof RECIPES)[number];

/** The formats that hold what an analysis may find missing in data that it accepts. */
const NEEDED: Record<string, Recipe["format"][]> = {
  advise: ["Table of runs", "perf stat"],
  changes: ["History of runs"],
  check: ["Archive of runs"],
  compare: ["Table of runs"],
  messages: ["TAU, Score-P, IPM, Caliper"],
  model: ["Table of runs", "perf stat"],
  panorama: ["History of runs"],
  placement: ["Your own program", "perf mem"],
  runs: ["Table of runs"],
  scaling: ["Table of runs"],
  tree: ["Table of runs"],
};

export const recipesFor = (analysis = "") => RECIPES.filter(({ format }) => NEEDED[analysis]?.includes(format));
