// Tables may point into themselves and at each other.
// RUN: for level in 0 3; do %ptx %s -O$level > /dev/null && \
// RUN:   clptx-run out.manifest.json walk --global 1 steps=[0,1,2,3,4] --print steps | grep 'steps: 1 2 3 1 2' || exit; done
struct Link {
  constant struct Link *next;
  int value;
};
extern constant struct Link last;
constant struct Link chain[] = {{&chain[1], 1}, {&last, 2}};
constant struct Link last = {chain, 3};

kernel void walk(global int *steps) {
  for (int i = 0; i < 5; ++i) {
    constant struct Link *at = chain;
    for (int step = steps[i]; step > 0; --step)
      at = at->next;
    steps[i] = at->value;
  }
}
