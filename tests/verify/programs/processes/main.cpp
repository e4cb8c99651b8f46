#include <cstdio>
#include <cstdlib>
#include <thread>

void count();
int counted();

int main(int argument_count, char **) {
  std::thread threads[4];
  for (auto &each : threads) each = std::thread(count);
  for (auto &each : threads) each.join();
  printf("4 threads made %d\n", counted());
  fflush(stdout);
  return argument_count == 1 && system("./app child");
}
