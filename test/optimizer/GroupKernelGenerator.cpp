#include "GroupKernelGenerator.h"

#include <map>
#include <random>
#include <vector>

namespace clptx::test {
namespace {

using std::string;
using Templates = std::vector<string>;

// In these `$X` stands for something of the kind X, chosen anew each time, and `@` for a local array, chosen
// once for each statement. A statement starts and ends with no access to local memory pending.
// NOLINTBEGIN(bugprone-suspicious-missing-comma): long templates are split over lines.
const std::map<char, Templates> grammar = {
    {'B', {"barrier(CLK_LOCAL_MEM_FENCE);"}},
    {'K', {"1", "2", "3", "5", "16", "31", "32", "33", "64", "100"}},
    // The same for a whole group.
    {'G',
     {"n", "gx", "gy", "(gx + gy)", "(gz + $K)", "(uint)get_num_groups(0)", "(uint)get_global_size(1)",
      "$K"}},
    {'U', {"u", "v", "l", "x", "y", "z", "id", "$G", "(u * 31 + $U)", "(v ^ $U)", "as_uint(in[$U % 32768])"}},
    {'C',
     {"l < $K", "l >= $K", "x < $K", "y > 1", "l % $K == 0", "($U & 4) != 0", "$G % 2 == 0", "x + y < n"}},
    // Without barriers.
    {'P',
     {"u += $U;", "v = v * 5 + $U;", "f = f * 0.5f + in[$U % 32768];", "if ($C) { $P } else { $P }",
      "if ($C) out[2 * id + 1] += $U;", "out[2 * id] ^= $U;",
      "for (uint i = $U % 4; i < 5; ++i) { u += i; $P }", "if ($C) atomic_add(&totals[$U % 8], $U);",
      "atomic_inc(&totals[$G % 8]);", "v += scramble($U);",
      "switch ($U % 4) { case 0: $P break; case 2: $P default: ++u; }"}},
    {'S',
     {"$P", "$P",
      "@[l] = $U; $B for (uint s = size / 2; s > 0; s >>= 1) { if (l < s) @[l] += @[l + s]; $B } u += @[0]; "
      "$B",
      "@[l] = as_uint(f); for (uint s = 1; s < size; s *= 2) { $B if (l % (2 * s) == 0 && l + s < size) "
      "@[l] = as_uint(as_float(@[l]) + as_float(@[l + s])); } $B f = as_float(@[0]) / 64; $B",
      "@[l] = $U; $B for (uint d = 1; d < size; d *= 2) { uint e = l >= d ? @[l - d] : 0; $B @[l] += e; $B } "
      "v ^= @[l]; $B",
      "@[l] = $U; $B if (l > 0 && l < size - 1) u += @[l - 1] * 3 + @[l + 1]; $B",
      "@[size - 1 - l] = $U; $B v += @[$U % size]; $B", "if (l == $G % size) one = $U; $B u ^= one; $B",
      "@[l] = $U; $B if (size >= 64 && l < 32) { volatile local uint *w = @; w[l] += w[l + 32]; w[l] += w[l "
      "+ 16]; w[l] += w[l + 8]; } $B u += @[l % 8]; $B",
      "for (uint i = l; i < size * n / 4; i += 16) if (l < 16) @[i] = ((global const uint *)in)[i * ($K % "
      "64) + "
      "gx]; $B "
      "if (l < size * n / 4) u += @[l]; $B",
      "{ event_t e = async_work_group_copy(@, (global const uint *)in + $G % 999, size - n, 0); $P "
      "wait_group_events(1, &e); if (l >= n) v += @[size - 1 - l]; $B }",
      "if (l == 0) one = $U; $B if (one & 8) { $B $S } $B",
      "@[l] = 0; $B atomic_add(&@[$U % size], $U); $B v += @[l]; $B",
      "for (uint i = l; i < size; i += 24) if (l < 24) @[i] = i + $U; $B u += @[l]; $B",
      "{ local uint *p = a, *q = b; p[l] = $U; for (int i = 0; i < n; ++i) { $B q[l] = p[(l + 1) % size] + "
      "i; "
      "local uint *r = p; p = q; q = r; } v += p[l]; $B }",
      "for (uint t = 0; t < $G % 3; ++t) { $S $S }", "if ($G % 3 != 0) { $S }", "if ($G % 5 == 4) return;"}},
    // What a tile holds: some depend on the group's row only, some on its column, and some on both.
    {'R',
     {"as_uint(in[(gy * 64 + l + t) % 32768])", "(gy * $K + t + y)", "(gy + y < n ? as_uint(in[gy + l]) : 0)",
      "(l + t)"}},
    {'Q',
     {"as_uint(in[(gx * 32 + l * t) % 32768])", "(gx ^ x)", "(gx + x > n ? as_uint(in[gx + t]) : 7)", "$U",
      "a[l] + gx"}},
    {'F',
     {"a[l] = $R; b[l] = $Q;", "a[l] = $R; b[l] = $Q; if (gx == 1 && $C) a[l] = 9;",
      "a[l] = as_uint(in[t * 300 + l]); b[l] = l + t < 40 ? as_uint(in[gx + t * l]) : 1;",
      "a[l] = $R; b[l] = 1; if ($C) b[l] = $Q;", "a[l] = $R; $B a[l] += $R; b[l] = $Q;"}},
    {'T',
     {"for (int t = 0; t < n; ++t) { $F $B for (int k = 0; k < 2; ++k) u += a[(y + k) % size] * b[(x + k * "
      "$K) % size]; $B }"}},
    {'A',
     {"in[id * n + k]", "in[k * 7 + id]", "in[k]", "in[id * 8 + k]", "in[k * n / 8 + x]", "in[2000 - k]",
      "in[as_uint(in[k]) % 999]", "((global const uchar *)in)[id * 16 + k]",
      "((global const short *)in)[k]"}},
    {'W',
     {"f += $A * $A;",
      "f = f * 0.5f + $A;",
      "u = u * 3 + (int)$A;",
      "f = fmax(f, (float)$A);",
      "{ uint w = u; u = v + (int)$A; v = w; }",
      "v = as_uint(in[v % 999]) + k;",
      "$W $W",
      "own[k * step] += $U;",
      "own[k * step] = (int)$A + k;",
      "{ uint w = own[k * step]; own[k * step] = u; u += w; }",
      "own[k / 2 * step] += (int)$A;",
      "own[(k + 1) * step] = own[k * step] * 3 + k;",
      "{ float w = $A; if (w > f) { f = w; v = k; } }",
      "v = (int)$A;",
      "own[(k + 1) * step] += own[k * step] ^ (int)$A;",
      "own[k * step] += own[(k + 2) * step] * 3;",
      "if (k != x) { $V }",
      "if ($A > 0) { $V } else { $V }",
      "if (k % 3 == 0) continue; $V",
      "u = u / (1 + (v & 7)) + (int)$A;",
      "f = (float)((double)f / 3 + $A);"}},
    // Steps whose indices follow from the ids, so that an array can live in registers.
    {'I',
     {"l", "l", "(l + $K) % size", "(l ^ $K) % size", "size - 1 - l", "$K % size", "l / 2", "2 * l % size"}},
    {'J', {"l", "(l + $K) % size", "size - 1 - l"}},
    // Down the columns of a tile.
    {'D',
     {"a[l % 4 * (size / 4) + l / 4] = $U; $B", "u += a[(l * 32 + l / 8 + n) % size] + a[l * 16 % size]; $B",
      "v ^= a[l % 8 * (size / 8) + 1] * 3 + a[l % 8 * (size / 8) + $K % 4]; $B",
      "for (int t = 0; t < n; ++t) { u += a[l * 32 % size + t]; } $B"}},
    {'X',
     {"u += a[$I]; $B", "a[$J] = $U; $B", "if ($C) a[$J] = $U; $B",
      "if ($C) { if ($C) v ^= a[$I]; else $P } $B", "if ($C) a[l] += $U; else u -= a[l]; $B",
      "{ uint w = a[$I]; $B if ($C) a[l] = max(w, a[l]); $B }",
      "for (uint s = size / 2; s > 0; s >>= 1) { if (l < s) a[l] += a[l + s]; $B }",
      "for (uint j = 1; j < 8; j *= 2) { if ((l ^ j) > l && a[l] > a[l ^ j]) { uint w = a[l]; a[l] = a[l ^ "
      "j]; a[l ^ j] = w; } $B }",
      "for (int t = 0; t < n; ++t) { $X }", "if ($G % 3 != 0) { $X }"}},
    // Updates of a table, all by one operation, and appends to a queue whose slots are the same in any order.
    {'H',
     {"UPDATE(&totals[$U % 8], $U);", "UPDATE(&totals[(uchar)$U], $U);",
      "if ($C) UPDATE(&totals[$U % 6000], $U);", "UPDATE(totals + 3, $U);",
      "u += as_uint(in[id % 32768]); $H", "for (int t = 0; t < n; ++t) UPDATE(&totals[t + x], $U);",
      "if ($C) return; $H"}},
    {'Y',
     {"if (in[id % 32768] > 1) ++spare[atomic_inc(totals) - 5000];", "++spare[atomic_inc(totals) - 5000];",
      "if ($C) ++spare[atomic_inc(totals) - 5000]; else u += 3;",
      "if (in[id % 32768] < 0) atomic_add(totals + 1, id);",
      "if (in[id % 32768] > 0) { ++spare[atomic_inc(totals) - 5000]; ++spare[atomic_inc(totals) - 5000]; "
      "atomic_add(totals + 1, id); }",
      "{ uint c = as_uint(in[id % 32768]) % 3; if (c) { uint s = atomic_add(totals, c) - 5000; ++spare[s]; "
      "if (c > 1) ++spare[s + 1]; } }"}},
    // A flag that many set.
    {'Z',
     {"if ($C) *totals = 1;",
      "for (int t = 0; t < n; ++t) if (in[(id + t) % 32768] > 2) { *totals = 1; u += t; }"}},
    {'V',
     {"f += $A;", "u += 1000 / (k ^ x | 1) + (int)$A;", "if (u & 2) v += (int)$A;",
      "if (k > y) u += 999 / (k - y);", "$V $V"}},
    // Sums in one local argument of terms from another.
    {'O',
     {"scratch[l] += terms[$K % size]; scratch[l] *= terms[size - 1 - l]; $B",
      "for (int k = 0; k < n; ++k) terms[l] += scratch[(l + 2 * k) % size]; $B",
      "terms[l] = $U; if ($C) v += scratch[$U % size]; terms[l] ^= scratch[0]; $B", "$O $S"}},
    // Searches, some of which reach the buffer's first or last element.
    {'E',
     {"{ int k = 0; for (; k < 3 * n; ++k) if (in[k + $K] > 2.9f) break; u += k; }",
      "{ int k = 0; for (; k < n && in[id * 8 + k] < 2.95f; ++k) f = f * 0.5f + in[k]; v += k; }",
      "for (int k = 32767 - n; k < 32768; ++k) { if (in[k] * x > 14) { u = k; break; } v += k; }",
      "for (int k = n + y; k >= 0; --k) { if (in[k] + in[2 * k] > 5 + x) break; u = u * 3 + k; }",
      "{ int k = 32500 + x; while (((global const uchar *)in)[4 * k] != n % 256 && k < 32767) ++k; u ^= k; }",
      "for (long k = 0; k < n + 1000000000; ++k) { if (in[32700 + k] > 2) break; v += 7; }"}},
    {'L',
     {"for (int k = 0; k < n; ++k) { $W }", "for (long k = x % 8; k <= n; ++k) { $W }",
      "for (uint k = 0; k < n + y; ++k) { $W }",
      "for (int k = 0; k < n; ++k) f = f * 0.5f + in[id * n + k] * in[k];",
      "for (int k = n; k > 0; --k) { $W }", "for (int k = 0; k < n; k += 2) { $W }",
      "for (int r = 0; r < n % 3; ++r) { $L }", "for (int k = 0; k < n; ++k) out[2 * id] += (int)$A;",
      "for (int k = 1; k < n; ++k) { own[k * step] += own[(k - 1) * step] * 3; $V }",
      "for (int k = 0; k < n; ++k) own[(k + x % 3) * step] = own[k * step] + (int)$A;"}},
};
// NOLINTEND(bugprone-suspicious-missing-comma)

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  /// `kind` is under 10.
  GroupKernel generate(const string &name, unsigned kind) {
    GroupKernel kernel{.name = name, .source = {}};
    string body, definitions;
    int spareForEach = 0;
    if (kind < 2) {
      kernel.local = pick<std::array<int, 3>>({{1, 1, 1}, {7, 1, 1}, {16, 1, 1}, {5, 2, 1}});
      kernel.groups = {1 + below(5), 1, 1};
      kernel.n = pick<int>({below(400), 4 * below(100), 64, 65});
      spareForEach = kernel.n + 4;
      body = pick<string>({"global uint *own = spare + id; int step = count;",
                           "global uint *own = spare + id * (n + 4); int step = 1;"}) +
             pick<string>({"$L $L", "$L $P $L", "$E $L", "$E $P $E", "if ($C) { $L } u += own[step]; $L",
                           "$L $B if (id == 0) { $L }"});
    } else if (kind == 2) {
      kernel.local = pick<std::array<int, 3>>({{64, 1, 1}, {50, 1, 1}, {16, 4, 1}});
      kernel.groups = {1 + below(30), kernel.local[1] == 1 ? 1 : 1 + below(3), 1};
      kernel.n = below(4);
      spareForEach = 4;
      definitions = "#undef UPDATE\n#define UPDATE atomic_" +
                    pick<string>({"add", "sub", "min", "max", "or", "and", "xor"}) + "\n";
      body = pick<string>(
          {"$H $H", "$H", "a[l] = $U; $B v += a[size - 1 - l]; $H", "$Y", "$Y $Y", "$Z $Z", "$Z"});
    } else if (kind == 9 && below(2) == 0) {
      kernel.local = pick<std::array<int, 3>>({{128, 1, 1}, {256, 1, 1}, {16, 16, 1}});
      kernel.n = below(4);
      body = pick<string>({"a[l] = $U; $B $D $D $X $D", "a[l] = $U; $B $D $D $D"});
    } else if (kind == 8 && below(3) == 0) {
      kernel.local = pick<std::array<int, 3>>({{16, 1, 1}, {8, 3, 1}, {32, 1, 1}, {64, 1, 1}});
      kernel.groups = {1 + below(6), 1, 1};
      kernel.n = below(5);
      body = "terms[l] = $U; scratch[l] = $U; $B $O $O u += scratch[size - 1 - l] + terms[0];";
    } else if (kind == 3) {
      kernel.local =
          pick<std::array<int, 3>>({{32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1}, {16, 8, 1}, {8, 4, 2}});
      kernel.groups = {1 + below(6), 1 + below(2), 1};
      kernel.n = below(4);
      body = pick<string>(
          {"a[l] = $U; $B $X $X $X v += a[l];", "a[l] = $U; $B $X $X", "if (size > 1000) $B if (l < $K) $P"});
    } else if (kind < 6) {
      kernel.local = pick<std::array<int, 3>>({{8, 8, 1}, {16, 4, 1}, {5, 3, 1}, {4, 4, 2}});
      kernel.groups = {pick<int>({2, 3, 4, 6, 8}), pick<int>({2, 4, 5, 8}), 1 + below(2)};
      kernel.n = below(5);
      body = pick<string>(
          {"$T", "$T $P", "$P $T", "$T $S", "a[l] = gy; b[l] = gx; $B $T a[l] += gy + 3; v += a[l];"});
    } else {
      kernel.local = pick<std::array<int, 3>>({{32, 1, 1},
                                               {64, 1, 1},
                                               {96, 1, 1},
                                               {128, 1, 1},
                                               {256, 1, 1},
                                               {384, 1, 1},
                                               {16, 16, 1},
                                               {8, 8, 1},
                                               {64, 2, 1},
                                               {12, 16, 1},
                                               {8, 4, 4},
                                               {16, 8, 2},
                                               {50, 1, 1}});
      kernel.groups = {1 + below(6), 1 + below(2), 1 + below(2)};
      kernel.n = below(5);
      body = "$S $S $S";
    }
    kernel.requiresLocalSize = below(3) == 0;
    const auto [width, height, depth] = kernel.local;
    kernel.spare = spareForEach * width * height * depth * kernel.groups[0] * kernel.groups[1];
    kernel.source = definitions;
    if (kernel.requiresLocalSize)
      kernel.source += "__attribute__((reqd_work_group_size(" + std::to_string(width) + ", " +
                       std::to_string(height) + ", " + std::to_string(depth) + ")))\n";
    kernel.source +=
        "kernel void " + name +
        R"((global const float *in, global uint *out, global uint *totals, local uint *scratch, local uint *terms, int n) {
int x = get_local_id(0), y = get_local_id(1), z = get_local_id(2), gx = get_group_id(0), gy = get_group_id(1), gz = get_group_id(2);
uint l = get_local_linear_id(), size = get_local_size(0) * get_local_size(1) * get_local_size(2), u = 1, v = l;
int id = get_global_linear_id(); float f = 1;
int count = get_global_size(0) * get_global_size(1) * get_global_size(2); global uint *spare = out + 2 * count;
)";
    const string words = std::to_string(width * height * depth);
    const string second = below(3) == 0 ? "*b = scratch" : "b[" + words + "]";
    kernel.source += "local uint a[" + words + "], " + second + ", one;\n" + expand(body, 0) +
                     "\nout[2 * id] += u + as_uint(f); out[2 * id + 1] ^= v;\n}\n";
    return kernel;
  }

private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  template <class T> T pick(const std::vector<T> &choices) { return choices[below(choices.size())]; }

  /// Deep down it takes the first template, which always ends.
  string expand(const string &text, int depth) {
    const string array = pick<string>({"a", "a", "b", "scratch"});
    string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] != '$') {
        result += text[at] == '@' ? array : string(1, text[at]);
        continue;
      }
      const Templates &choices = grammar.at(text[++at]);
      result += expand(depth > 3 ? choices.front() : pick(choices), depth + 1);
    }
    return result;
  }

  std::mt19937 random_;
};

} // namespace

GroupKernel generateGroupKernel(unsigned seed) {
  return Generator(seed).generate("seed" + std::to_string(seed), seed % 10);
}

} // namespace clptx::test
