#include <cassert>

#include "expect.h"

enum Task { print, build_lists, sum_lists, fail };

struct Link {
  Link *next;
  int value;
};

__global__ void perform(Task task, Link **lists, int *sum) {
  Link *&list = lists[blockIdx.x * blockDim.x + threadIdx.x];
  if (task == print) {
    printf("%d %5.2f|%-3s|%c %lld %#x %*u%% %hhd %zu\n", -1, 2.5f, "ab", 'c', -1LL << 40, 255, 3, 7u, 257, sizeof *list);
  }
  for (int i = 1; task == build_lists && i <= 200; i++) {
    Link *link = static_cast<Link *>(malloc(i == 200 && threadIdx.x == 0 ? 10000 : sizeof(Link) + i % 40));
    *link = {list, i};
    list = link;
  }
  while (task == sum_lists && list) {
    Link *link = list;
    atomicAdd(sum, link->value);
    list = link->next;
    free(link);
  }
  assert(task != fail);
}

int main(int argument_count, char **) {
  Link **lists = managed<Link *>(1024);
  int *sum = managed<int>(1);
  perform<<<1, 2>>>(print, lists, sum);
  perform<<<8, 128>>>(build_lists, lists, sum);
  perform<<<8, 128>>>(sum_lists, lists, sum);
  EXPECT(!hipDeviceSynchronize() && *sum == 1024 * 20100);

  if (argument_count > 1) {
    perform<<<1, 1>>>(fail, lists, sum);
    OK(hipGetLastError());
    EXPECT(hipDeviceSynchronize() == hipErrorAssert && hipMemset(sum, 0, 4) == hipErrorAssert);
    OK(hipDeviceReset());
    OK(hipDeviceSynchronize());
    EXPECT(hipFree(sum) == hipErrorInvalidValue);
  }
  puts("done");
}
