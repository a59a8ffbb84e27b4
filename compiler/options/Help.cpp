#include "compiler/options/Options.h"

const char *const clptx::helpText = R"(Usage: clptx [options] SOURCE... [-o OUTPUT]

Compiles OpenCL C (.cl) and C++ for OpenCL (.clcpp) to PTX, and writes a manifest beside it:
  clptx blur.cl -o blur.ptx        # also writes blur.manifest.json
Several sources, and objects made with -c, are linked into one module. '-' is standard input.

Output
  -o FILE                  The module; '-' prints it and writes no manifest
  --arch=sm_90[,sm_80...]  GPU architectures, sm_60 and later (default: sm_75, which every newer GPU runs)
  --emit=KIND              ptx (default), cubin, fatbin or llvm; cubin and fatbin need ptxas
  --manifest=FILE          Write the manifest here
  --header=FILE            Write a C++ header with the module and a typed function for each kernel
  --resource-usage         Print each entry's registers, spills and shared memory; needs ptxas
  -c                       Write an object (LLVM bitcode) to link later
  -E, -fsyntax-only        Only preprocess; only check
  -MD, -MF FILE, -MT TARGET, -MQ TARGET, -MP
                           Write a depfile for make or ninja
  -g                       Record source lines, for profilers, sanitizers and the simulator

Language
  -cl-std=VERSION          CL1.0, CL1.1, CL1.2 (default for .cl), CL2.0, CL3.0,
                           CLC++1.0 (or CLC++), CLC++2021, CLC++20 (default for .clcpp)
  -x cl|clcpp              The language, whatever the extension
  -D NAME[=VALUE], -U NAME, -I FOLDER, -include FILE
  --instantiate='NAME=function<ARGS>'
                           Make the kernel NAME of a function template; may be repeated
  --spec-constant=ID=VALUE Set a specialisation constant of a SPIR-V input; may be repeated
  -w, -Werror, -W...       Clang's warning options

Optimisation
  -O0 ... -O3              Default: -O3
  --specialize=KERNEL:ARG=V1,V2,...
                           Add entries with ARG constant; the runtime picks by value; may be repeated.
                           ARG may be get_local_size or get_global_size, with values such as 16x16
  -Rpass[=PATTERN]         Say what was rewritten, and what was not and why
  -fno-native-atomics      Keep compare-and-swap loops
  -fno-merge-work-items    Never let one thread do several work-items
  -fno-merge-groups        The same, but only for kernels with barriers
  -fno-pack-warps          Give a group that one warp does a block of its own
  -fno-shuffle-local-memory
                           Keep such a group's local arrays out of registers
  -fno-pad-local-arrays    Keep the layout of local arrays
  -fno-launch-variants     Add no entries that rely on buffers' overlap, alignment or size
  -fno-unroll-loops        Unroll only the loops that ask for it, and the shortest
  -fno-strided-loops       Leave uncounted the loops whose stride is unknown
  -fno-split-loops         Never let several threads share a work-item's loops
  -fno-load-ahead          Never load for many turns of a loop at once, nor before an earlier barrier
  -fno-alternate-order     Never run every other launch's blocks backwards
  -fno-fetch-tiles         Fill local memory only as the source does, never ahead or by cp.async
  -fno-combine-atomics     Make each atomic update of an integer, and each store to a flag, by itself
  -fno-constant-bank       Keep tables in global memory
  -fno-idioms              Keep common expressions as they are written
  -ffp-contract=off|on|fast
                           Fuse multiplies and adds never, within an expression (default), or
                           across statements too
  -cl-...                  Every build option of the OpenCL specification, and NVIDIA's -cl-nv-*

  @FILE                    Read more arguments from FILE
  --help, --version
)";
