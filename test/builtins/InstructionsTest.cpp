// A built-in that PTX has an instruction for compiles to that instruction, and to nothing else.
#include "support/TestSupport.h"

#include <sstream>

namespace clptx::test {
namespace {

struct Lowering {
  /// The type of a, b and c.
  const char *type;
  const char *call;
  /// The beginnings of the opcodes, less moves and the kernel's own loads and stores.
  const char *instructions;
};

const Lowering lowerings[] = {
    {"float", "fabs(a)", "abs.f32"},
    {"double", "floor(a)", "cvt.rmi.f64.f64"},
    {"float", "ceil(a)", "cvt.rpi.f32.f32"},
    {"half", "trunc(a)", "cvt.rzi.f16.f16"},
    {"float", "rint(a)", "cvt.rni.f32.f32"},
    {"float", "copysign(a, b)", "copysign.f32"},
    {"float", "fmin(a, b)", "min.f32"},
    {"half2", "fmax(a, b)", "max.f16x2"},
    {"double", "fma(a, b, c)", "fma.rn.f64"},
    {"half2", "mad(a, b, c)", "fma.rn.f16x2"},
    {"float", "sqrt(a)", "sqrt.approx.f32"},
    {"double", "sqrt(a)", "sqrt.rn.f64"},
    {"float", "rsqrt(a)", "rsqrt.approx.f32"},
    {"float", "exp2(a)", "ex2.approx.f32"},
    {"float", "a / b", "div.full.f32"},
    {"float", "native_sin(a)", "sin.approx.f32"},
    {"float", "native_cos(a)", "cos.approx.f32"},
    {"float", "native_log2(a)", "lg2.approx.f32"},
    {"float", "native_exp(a)", "mul ex2.approx.f32"},
    {"float", "native_recip(a)", "rcp.approx.f32"},
    {"float", "native_divide(a, b)", "div.approx.f32"},
    {"float2", "dot(a, b)", "mul fma.rn.f32"},
    {"int", "abs(a)", "sad.s32"},
    {"uint", "abs_diff(a, b)", "sad.u32"},
    {"int", "add_sat(a, b)", "add.sat.s32"},
    {"int", "sub_sat(a, b)", "sub.sat.s32"},
    {"long", "max(a, b)", "max.s64"},
    {"uint", "clz(a)", "clz.b32"},
    {"uint", "popcount(a)", "popc.b32"},
    {"int", "mul_hi(a, b)", "mul.hi.s32"},
    {"ulong", "mul_hi(a, b)", "mul.hi.u64"},
    {"int", "mad24(a, b, c)", "mad.lo.s32"},
    {"uint", "rotate(a, b)", "shf.l.wrap.b32"},
    {"ulong", "bit_reverse(a)", "brev.b64"},
    {"int", "bitfield_extract_signed(a, b, c)", "bfe.s32"},
    {"uint", "bitfield_insert(a, b, c, 3)", "bfi.b32"},
    {"uint", "dot_4x8packed_su_int(a, b)", "dp4a.s32.u32"},
    {"int", "convert_float_rtz(a)", "cvt.rz.f32.s32"},
    {"double", "convert_half_rtp(a)", "cvt.rp.f16.f64"},
    {"float", "convert_uchar_sat_rte(a)", "cvt.rni.u8.f32"},
    {"float", "convert_int_sat(a)", "cvt.rzi.s32.f32"},
    {"int", "convert_short_sat(a)", "cvt.sat.s16.s32"},
    {"int", "atomic_add(p, b)", "atom.global.add.u32"},
    {"ulong", "atom_max(p, b)", "atom.global.max.u64"},
    {"double", "atomic_fetch_add_explicit((global atomic_double *)p, b, memory_order_relaxed)",
     "atom.global.add.f64"},
    {"int", "(atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device), 0)",
     "fence.sc.gpu"},
    {"int", "(mem_fence(CLK_GLOBAL_MEM_FENCE), 0)", "membar.gl"},
    {"int", "atomic_load_explicit((global atomic_int *)p, memory_order_acquire, memory_scope_work_group)",
     "fence.acq_rel.cta"},
    {"int",
     "atomic_exchange_explicit((global atomic_int *)p, b, memory_order_acq_rel, "
     "memory_scope_all_svm_devices)",
     "cvta fence.acq_rel.sys atom.sys.exch.b32 fence.acq_rel.sys"},
    {"int", "(barrier(CLK_LOCAL_MEM_FENCE), 0)", "bar.sync"},
    {"int", "sub_group_reduce_add(a)", "redux.sync.add"},
    {"uint", "sub_group_broadcast(a, b)", "shfl.sync.idx.b32"},
    {"uint", "sub_group_shuffle_xor(a, b)", "activemask shfl.sync.bfly.b32"},
};

std::vector<std::string> opcodesOf(const std::string &ptx, const std::string &entry) {
  const std::size_t start = ptx.find("\n{", ptx.find(".entry " + entry + "("));
  std::istringstream lines(ptx.substr(start, ptx.find("\n}", start) - start));
  std::vector<std::string> opcodes;
  for (std::string word, rest; lines >> word; std::getline(lines, rest))
    if (std::islower(word[0]) && !word.starts_with("ld.") && !word.starts_with("st.") &&
        !word.starts_with("mov.") && word != "ret;")
      opcodes.push_back(word);
  return opcodes;
}

TEST(Instructions, ServeTheBuiltinsThatHaveOne) {
  std::ostringstream source;
  source << "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  for (const Lowering &lowering : lowerings)
    source << "__attribute__((reqd_work_group_size(64, 1, 1))) kernel void k" << &lowering - lowerings
           << "(global " << lowering.type << " *p, global void *out) {\n  " << lowering.type
           << " a = p[0], b = p[1], c = p[2];\n"
           << "  *(global __typeof__(" << lowering.call << ") *)out = " << lowering.call << ";\n}\n";
  const TemporaryFolder folder;
  const RunResult compiled = run({prefixFile("bin/clptx"), "-cl-std=CL3.0", "-cl-uniform-work-group-size",
                                  "--arch=sm_80", "-w", folder.write("a.cl", source.str()), "-o", "-"});
  ASSERT_EQ(compiled.status, 0) << compiled.err;

  for (const Lowering &lowering : lowerings) {
    std::istringstream expected(lowering.instructions);
    std::string found;
    for (const std::string &opcode : opcodesOf(compiled.out, "k" + std::to_string(&lowering - lowerings))) {
      std::string beginning;
      found += (found.empty() ? "" : " ") +
               (expected >> beginning && opcode.starts_with(beginning) ? beginning : opcode);
    }
    EXPECT_EQ(found, lowering.instructions) << lowering.call << " of " << lowering.type;
  }
}

} // namespace
} // namespace clptx::test
