#include "requests.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdio>

#include "events.h"
#include "settings.h"

namespace hipwb {

constexpr int answer_poll_milliseconds = 1;

// Under another name at first, since the workbench may look at any time.
void publish(const std::string &path, std::string_view content) {
  const std::string draft = settings().folder + "/draft-" + std::to_string(gettid()), done = settings().folder + "/" + path;
  FILE *file = fopen(draft.c_str(), "wb");
  const bool is_written = file && fwrite(content.data(), 1, content.size(), file) == content.size() && !fclose(file);
  if (!is_written || rename(draft.c_str(), done.c_str()) != 0) not_modelled("a run whose folder cannot be written");
}

std::string ask_workbench(const std::string &code_object, const std::string &kernel) {
  static std::atomic<uint64_t> count;
  const std::string name = std::to_string(getpid()) + "-" + std::to_string(++count);
  publish("requests/" + name, code_object + "\n" + kernel);
  const std::string path = settings().folder + "/answers/" + name;
  FILE *file;
  while (!(file = fopen(path.c_str(), "rb"))) {
    if (access(settings().folder.c_str(), F_OK) != 0) _exit(stopped_status);  // the workbench has gone
    poll(nullptr, 0, answer_poll_milliseconds);  // a sleep would advance the program's clock
  }
  std::string answer(PATH_MAX, '\0');
  answer.resize(fread(answer.data(), 1, answer.size(), file));
  fclose(file);
  unlink(path.c_str());
  if (!answer.empty() && answer[0] != '/') not_modelled(answer);
  return answer;
}

}  // namespace hipwb
