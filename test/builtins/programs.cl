// What applications do with the language, beyond calling built-ins one at a time.

typedef struct __attribute__((packed)) {
  uchar tag;
  uint key;
  double weight;
  short2 pair;
} Packed;

typedef struct {
  char first;
  float3 position __attribute__((aligned(64)));
  int history[5];
} Aligned;

__attribute__((noinline)) Aligned advanced(Aligned from, int step) {
  from.history[step] += from.first;
  from.position.zx = from.position.xz;
  return from;
}

TEST(structs) {
  global Packed *const far = (global Packed *)memory;
  local Packed *const near = (local Packed *)shared;
  far[zero + 1] = (Packed){1, 0x01020304, 0.5, (short2)(-1, 2)};
  near[3] = far[1];
  near[zero + 3].weight *= 3;
  CHECK(sizeof(Packed) == 17 && ((global uchar *)memory)[18] == 4 && near[3].weight == 1.5);
  CHECK(near[3].pair.y == 2 && ((constant Packed *)fixed)[zero + 1].key == 0x15141312);

  const Aligned own = advanced((Aligned){7, (float3)(1, 2, 3), {[2] = 5}}, zero + 2);
  CHECK(sizeof own == 128 && (size_t)&own % 64 == 0 && own.history[2] == 12 && own.position.x == 3);
  union {
    float4 floats;
    ulong2 words;
    uchar bytes[16];
  } pun = {(float4)(1, 2, 3, 4)};
  pun.bytes[zero + 7] |= 0x80;
  CHECK(pun.floats.y == -2 && pun.words.x == 0xc00000003f800000);
}

constant char *constant names[] = {"zero", "one", "two"};
constant struct Link {
  constant struct Link *next;
  int value;
} chain[] = {{&chain[2], 1}, {0, 10}, {chain + 1, 100}};

TEST(constantPointers) {
  int sum = 0;
  for (constant struct Link *link = chain + zero; link; link = link->next)
    sum += link->value;
  constant uchar *const either = zero ? fixed : (constant uchar *)names[zero + 2];
  CHECK(sum == 111 && either[1] == 'w');
}

int interpret(constant uchar *program, int steps) {
  int stack[8] = {1, 2}, top = 1;
again:
  switch (*program++ % 9) {
  case 0:
    stack[++top] = 7;
    break;
  case 1:
    stack[top] *= 3; // falls through
  case 2:
    stack[top] += 1;
    break;
  case 3:
    stack[top - 1] -= stack[top];
    --top;
    break;
  case 4:
    stack[top] = -stack[top] / 2;
    break;
  case 5:
    stack[top] %= 4;
    break;
  case 6:
    stack[top] <<= 33 + 0 * top;
    break;
  case 7:
    stack[top] ^= stack[0];
    break;
  default:
    return 1000;
  }
  if (--steps > 0)
    goto again;
  return stack[top];
}

TEST(groupInterprets) {
  const int expected[] = {7, 22, 23, -21, 10, 2, 4, 5, 1000}, steps = get_local_linear_id() % 9 + 1;
  CHECK(interpret(fixed + zero, steps) == expected[steps - 1]);
}

TEST(wideAndNarrowArithmetic) {
  const long big = LONG_MIN + 5 + zero;
  CHECK(big / 7 == -1317624576693539400 && big % (zero + 7) == -3 &&
        (ulong)big / (zero + 10) == 922337203685477581);
  const uchar4 bytes = (uchar4)(250, 3, 128, 0) + (uchar)(zero + 10);
  CHECK(all(bytes / (uchar)3 == (uchar4)(1, 4, 46, 3)) &&
        all((as_char4(bytes) >> (char)9) == (char4)(2, 6, -59, 5)));
  const ushort8 shorts = (ushort8)(zero + 300) * (ushort8)(1, 2, 3, 4, 300, 6, 7, 8);
  CHECK(shorts.odd.hi.x == 1800 && shorts.even.z == 24464 && !any(shorts == (ushort)0));
  const half3 halves = (half3)(1, 2, 3) / (half)(zero + 4) - (half3)(0.25f);
  CHECK(all(halves == (half3)(0, 0.25f, 0.5f)) && (ulong)(halves.z * 4) == 2 &&
        (float)(ULONG_MAX - zero) == 0x1p64f);
}

// ptxas turns a plain store of these into a conversion of the value.
TEST(lowBitsOfFloats) {
  volatile global uchar *const bytes = (global uchar *)memory;
  bytes[0] = as_uint(0x1p23f + (zero + 300));
  bytes[1] = as_ushort((half)(zero + 1025));
  ((volatile global uint *)memory)[1] = as_ulong(0x1p52 + (zero + 70000));
  CHECK(bytes[0] == 44 && bytes[1] == 1 && ((global uint *)memory)[1] == 70000);
}

// ptxas forgets to clear the bits above a half that was clamped between constants.
TEST(bitsOfAClampedHalf) { CHECK(clz((uint)as_ushort(clamp((half)(zero + 9), 0.0h, 6.0h))) == 17); }

// ptxas takes these results for signed numbers that are never negative.
TEST(absOfTheLowestValue) {
  CHECK(convert_float(abs((short)(SHRT_MIN ^ zero))) == 0x1p15f &&
        convert_float(abs(INT_MIN ^ zero)) == 0x1p31f);
  CHECK(convert_ulong_sat(as_long(abs(LONG_MIN ^ zero))) == 0);
}

TEST(inlinePtx) {
  uint low = 0xffffffff + zero, high = 1, mixed, lane;
  asm("add.cc.u32 %0, %0, 1;\n\taddc.u32 %1, %1, 0;" : "+r"(low), "+r"(high));
  asm("lop3.b32 %0, %1, %2, %3, 0xCA;" : "=r"(mixed) : "r"(0xff00ff00 + zero), "r"(0x12345678), "r"(0));
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  CHECK(low == 0 && high == 2 && mixed == 0x12005600 && lane == 0);

  ulong joined;
  float larger;
  asm("{ .reg .b32 t; prmt.b32 t, %1, 0, 0x0123; mov.b64 %0, {t, %2}; }" : "=l"(joined) : "r"(mixed), "n"(9));
  asm("{ .reg .pred p; setp.gt.f32 p, %1, 0f3F800000; selp.f32 %0, %1, 1.0, p; }"
      : "=f"(larger)
      : "f"(zero + 0.5f));
  asm volatile("st.global.cs.v2.u32 [%0 + 8], {%1, %2};" ::"l"(memory), "r"(high), "r"(mixed) : "memory");
  CHECK(joined == 0x900560012 && larger == 1 && ((global uint *)memory)[3] == mixed);
}

// No barrier brings the lanes together here: the end of the branch or loop must.
TEST(groupShufflesAfterDiverging) {
  const uint lane = get_sub_group_local_id(), last = get_sub_group_size() - 1;
  uint steps = 0;
  for (uint n = lane + 1 + zero; n != 1; ++steps)
    n = n % 2 ? 3 * n + 1 : n / 2;
  const uint first = sub_group_shuffle(steps, 0);
  if (lane % 3 == 0)
    atomic_add((global uint *)memory, steps);
  const uint present = sub_group_ballot(1).x;
  const float wave = lane % 2 ? sin(1e9f * lane) : 0;
  const uint count = sub_group_non_uniform_reduce_add(wave <= 1 ? 1u : 0u);
  CHECK(first == 0 && present == UINT_MAX >> (31 - last) && count == last + 1);
}

TEST(groupSortsAndCounts) {
  local uint histogram[8];
  local uint *const keys = (local uint *)shared;
  const uint id = get_local_linear_id(), size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  for (uint bin = id; bin < 8; bin += size)
    histogram[bin] = 0;
  keys[id] = size - 1 - id;
  const uint rounds = min(size, 40u);
  for (uint round = 0; round < rounds; ++round) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id % 2 == round % 2 && id + 1 < rounds && keys[id] > keys[id + 1]) {
      const uint held = keys[id];
      keys[id] = keys[id + 1];
      keys[id + 1] = held;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&histogram[keys[id] % 8]);
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(keys[id] == (id < rounds ? size - rounds + id : size - 1 - id) && histogram[0] == (size + 7) / 8);
}

// The last group to finish sums what the others published.
TEST(groupPublishesToTheLast) {
  global atomic_uint *const finished = (global atomic_uint *)memory;
  global uint *const partial = (global uint *)(memory + 1);
  const uint group =
      (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  const uint groups = get_num_groups(0) * get_num_groups(1) * get_num_groups(2),
             items = work_group_reduce_add(1u);
  if (get_local_linear_id() != 0)
    return;
  partial[group] = items;
  if (atomic_fetch_add_explicit(finished, 1, memory_order_acq_rel, memory_scope_device) != groups - 1)
    return;
  uint total = 0;
  for (uint other = 0; other < groups; ++other)
    total += partial[other];
  CHECK(total == get_global_size(0) * get_global_size(1) * get_global_size(2));
}
