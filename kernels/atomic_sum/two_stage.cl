// Each group sums its share. Launched again as one group on those sums, the same kernel gives the total.
#define GROUP_SIZE 256

#define TWO_STAGE(T)                                                                                         \
  kernel void two_stage_##T(global const T *values, int count, global T *sums) {                             \
    local T partial[GROUP_SIZE];                                                                             \
    int me = get_local_id(0);                                                                                \
    T sum = 0;                                                                                               \
    for (int i = get_global_id(0); i < count; i += get_global_size(0))                                       \
      sum += values[i];                                                                                      \
    partial[me] = sum;                                                                                       \
    for (int reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {                                                \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
      if (me < reach)                                                                                        \
        partial[me] += partial[me + reach];                                                                  \
    }                                                                                                        \
    if (me == 0)                                                                                             \
      sums[get_group_id(0)] = partial[0];                                                                    \
  }

TWO_STAGE(float)
TWO_STAGE(double)
