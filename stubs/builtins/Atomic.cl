// The C11 atomics and cl_ext_float_atomics. Each is a relaxed operation between the fences that its order
// asks for. The operation is one of LLVM's, of device scope, unless the scope is wider than that.
#include "Fence.h"

HELPER void fenceBefore(memory_order order, memory_scope scope) {
  if (order != memory_order_relaxed && order != memory_order_acquire)
    fence(order, scope);
}

HELPER void fenceAfter(memory_order order, memory_scope scope) {
  if (order != memory_order_relaxed && order != memory_order_release)
    fence(memory_order_acquire, scope);
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  // Only the work-group can see local memory.
  if (order != memory_order_relaxed)
    fence(order, flags == CLK_LOCAL_MEM_FENCE ? memory_scope_work_group : scope);
}

#define IS_SYSTEM(scope) (scope == memory_scope_all_svm_devices)

#define RELAXED_UPDATE(name, T, llvmOperation, instruction, constraint)                                      \
  HELPER T name(T *p, T value, memory_scope scope) {                                                         \
    if (!IS_SYSTEM(scope))                                                                                   \
      return llvmOperation(p, value, __ATOMIC_RELAXED);                                                      \
    __asm volatile("atom.sys." instruction " %0, [%1], %0;" : "+" constraint(value) : "l"(p) : "memory");    \
    return value;                                                                                            \
  }

// PTX treats a volatile access as a relaxed one of system scope.
#define RELAXED_INTEGER(T, U, sign, bits, constraint)                                                        \
  RELAXED_UPDATE(relaxed_add, T, __atomic_fetch_add, "add.u" #bits, constraint);                             \
  RELAXED_UPDATE(relaxed_min, T, __atomic_fetch_min, "min." #sign #bits, constraint);                        \
  RELAXED_UPDATE(relaxed_max, T, __atomic_fetch_max, "max." #sign #bits, constraint);                        \
  RELAXED_UPDATE(relaxed_and, T, __atomic_fetch_and, "and.b" #bits, constraint);                             \
  RELAXED_UPDATE(relaxed_or, T, __atomic_fetch_or, "or.b" #bits, constraint);                                \
  RELAXED_UPDATE(relaxed_xor, T, __atomic_fetch_xor, "xor.b" #bits, constraint);                             \
  RELAXED_UPDATE(relaxed_exchange, T, __atomic_exchange_n, "exch.b" #bits, constraint);                      \
  HELPER T relaxed_sub(T *p, T value, memory_scope scope) { return relaxed_add(p, (T) - (U)value, scope); }  \
  HELPER T relaxed_load(T *p, memory_scope scope) {                                                          \
    return IS_SYSTEM(scope) ? *(volatile T *)p : __atomic_load_n(p, __ATOMIC_RELAXED);                       \
  }                                                                                                          \
  HELPER void relaxed_store(T *p, T value, memory_scope scope) {                                             \
    if (IS_SYSTEM(scope))                                                                                    \
      *(volatile T *)p = value;                                                                              \
    else                                                                                                     \
      __atomic_store_n(p, value, __ATOMIC_RELAXED);                                                          \
  }                                                                                                          \
  /* Returns what it found. */                                                                               \
  HELPER T relaxed_replace(T *p, T expected, T value, memory_scope scope) {                                  \
    if (IS_SYSTEM(scope))                                                                                    \
      __asm volatile("atom.sys.cas.b" #bits " %0, [%1], %0, %2;"                                             \
                     : "+" constraint(expected)                                                              \
                     : "l"(p), constraint(value)                                                             \
                     : "memory");                                                                            \
    else                                                                                                     \
      __atomic_compare_exchange_n(p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);           \
    return expected;                                                                                         \
  }

RELAXED_INTEGER(int, uint, s, 32, "r");
RELAXED_INTEGER(uint, uint, u, 32, "r");
RELAXED_INTEGER(long, ulong, s, 64, "l");
RELAXED_INTEGER(ulong, ulong, u, 64, "l");

// The compiler expands LLVM's float operations so that subnormals and NaNs come out right. At system scope a
// loop does the same; `combined` is the new value, from `old` and `value`.
#define RELAXED_FLOAT_UPDATE(operation, T, U, combined)                                                      \
  HELPER T relaxed_##operation(T *p, T value, memory_scope scope) {                                          \
    if (!IS_SYSTEM(scope))                                                                                   \
      return __atomic_fetch_##operation(p, value, __ATOMIC_RELAXED);                                         \
    for (U seen = relaxed_load((U *)p, scope);;) {                                                           \
      const T old = AS(T, seen);                                                                             \
      seen = relaxed_replace((U *)p, seen, AS(U, combined), scope);                                          \
      if (seen == AS(U, old))                                                                                \
        return old;                                                                                          \
    }                                                                                                        \
  }

#define RELAXED_FLOAT(T, U)                                                                                  \
  RELAXED_FLOAT_UPDATE(min, T, U, __builtin_elementwise_min(old, value));                                    \
  RELAXED_FLOAT_UPDATE(max, T, U, __builtin_elementwise_max(old, value));                                    \
  RELAXED_FLOAT_UPDATE(add, T, U, old + value);                                                              \
  HELPER T relaxed_sub(T *p, T value, memory_scope scope) { return relaxed_add(p, -value, scope); }          \
  HELPER T relaxed_exchange(T *p, T value, memory_scope scope) {                                             \
    return AS(T, relaxed_exchange((U *)p, AS(U, value), scope));                                             \
  }

RELAXED_FLOAT(float, uint);
RELAXED_FLOAT(double, ulong);

// Given `name_explicit` with an order and a scope, defines the forms that leave those out.
#define SHORTER_FORMS(R, name, parameters, ...)                                                              \
  BUILTIN R name##_explicit(UNPARENTHESIZE parameters, memory_order order) {                                 \
    return name##_explicit(__VA_ARGS__, order, memory_scope_device);                                         \
  }                                                                                                          \
  BUILTIN R name parameters {                                                                                \
    return name##_explicit(__VA_ARGS__, memory_order_seq_cst, memory_scope_device);                          \
  }
#define UNPARENTHESIZE(...) __VA_ARGS__

#define UPDATE(name, operation, T, Operand, space)                                                           \
  BUILTIN T name##_explicit(volatile space atomic_##T *p, Operand value, memory_order order,                 \
                            memory_scope scope) {                                                            \
    scope = NARROWED_##space(scope);                                                                         \
    fenceBefore(order, scope);                                                                               \
    const T old = relaxed_##operation((T *)(space T *)p, (T)value, scope);                                   \
    fenceAfter(order, scope);                                                                                \
    return old;                                                                                              \
  }                                                                                                          \
  SHORTER_FORMS(T, name, (volatile space atomic_##T * p, Operand value), p, value)
#define NARROWED_local(scope) memory_scope_work_group
#define NARROWED_global(scope) scope
#define NARROWED_generic(scope) scope
#define FETCH(operation, T, space) UPDATE(atomic_fetch_##operation, operation, T, T, space)

#define COMPARE_EXCHANGE(name, T, U)                                                                         \
  BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T value, memory_order success,           \
                               memory_order failure, memory_scope scope) {                                   \
    fenceBefore(failure == memory_order_seq_cst ? failure : success, scope);                                 \
    const U wanted = AS(U, *expected), found = relaxed_replace((U *)p, wanted, AS(U, value), scope);         \
    fenceAfter(failure != memory_order_relaxed ? failure : success, scope);                                  \
    if (found != wanted)                                                                                     \
      *expected = AS(T, found);                                                                              \
    return found == wanted;                                                                                  \
  }                                                                                                          \
  BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T value, memory_order success,           \
                               memory_order failure) {                                                       \
    return name##_explicit(p, expected, value, success, failure, memory_scope_device);                       \
  }                                                                                                          \
  BUILTIN bool name(volatile atomic_##T *p, T *expected, T value) {                                          \
    return name##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);                  \
  }

#define FOR_EVERY_TYPE(T, U)                                                                                 \
  BUILTIN void atomic_init(volatile atomic_##T *p, T value) { *(volatile T *)p = value; }                    \
  BUILTIN T atomic_load_explicit(volatile atomic_##T *p, memory_order order, memory_scope scope) {           \
    fenceBefore(order, scope);                                                                               \
    const U bits = relaxed_load((U *)p, scope);                                                              \
    fenceAfter(order, scope);                                                                                \
    return AS(T, bits);                                                                                      \
  }                                                                                                          \
  BUILTIN void atomic_store_explicit(volatile atomic_##T *p, T value, memory_order order,                    \
                                     memory_scope scope) {                                                   \
    fenceBefore(order, scope);                                                                               \
    relaxed_store((U *)p, AS(U, value), scope);                                                              \
  }                                                                                                          \
  SHORTER_FORMS(T, atomic_load, (volatile atomic_##T * p), p);                                               \
  SHORTER_FORMS(void, atomic_store, (volatile atomic_##T * p, T value), p, value);                           \
  UPDATE(atomic_exchange, exchange, T, T, generic);                                                          \
  COMPARE_EXCHANGE(atomic_compare_exchange_strong, T, U);                                                    \
  COMPARE_EXCHANGE(atomic_compare_exchange_weak, T, U)

#define ARITHMETIC(T, space)                                                                                 \
  FETCH(add, T, space);                                                                                      \
  FETCH(sub, T, space);                                                                                      \
  FETCH(min, T, space);                                                                                      \
  FETCH(max, T, space)

#define FOR_INTEGER(T, S, U, ...)                                                                            \
  FOR_EVERY_TYPE(T, U);                                                                                      \
  ARITHMETIC(T, generic);                                                                                    \
  FETCH(and, T, generic);                                                                                    \
  FETCH(or, T, generic);                                                                                     \
  FETCH(xor, T, generic)
#define FOR_FLOAT(T, U)                                                                                      \
  FOR_EVERY_TYPE(T, U);                                                                                      \
  ARITHMETIC(T, generic);                                                                                    \
  ARITHMETIC(T, global);                                                                                     \
  ARITHMETIC(T, local)

FOR_WIDE_INTEGERS(FOR_INTEGER);
FOR_FLOAT(float, uint);
FOR_FLOAT(double, ulong);

// A ptrdiff_t can be added to an atomic_uintptr_t.
UPDATE(atomic_fetch_add, add, ulong, long, generic);
UPDATE(atomic_fetch_sub, sub, ulong, long, generic);

BUILTIN bool atomic_flag_test_and_set_explicit(volatile atomic_flag *p, memory_order order,
                                               memory_scope scope) {
  return atomic_exchange_explicit(p, 1, order, scope) != 0;
}

BUILTIN void atomic_flag_clear_explicit(volatile atomic_flag *p, memory_order order, memory_scope scope) {
  atomic_store_explicit(p, 0, order, scope);
}

SHORTER_FORMS(bool, atomic_flag_test_and_set, (volatile atomic_flag * p), p);
SHORTER_FORMS(void, atomic_flag_clear, (volatile atomic_flag * p), p);
