// An ordinary source with nothing to offload.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

std::vector<std::string> byFrequency(std::vector<std::string> words) {
  std::map<std::string, int> counts;
  for (const std::string &word : words)
    counts[word]++;
  std::sort(words.begin(), words.end(), [&](auto &a, auto &b) { return counts[a] > counts[b]; });
  return words;
}
