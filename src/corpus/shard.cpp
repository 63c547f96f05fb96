#include "detect/corpus/shard.hpp"

#include <format>

#include "detect/base/error.hpp"
#include "detect/text/regex.hpp"

namespace detect::corpus {

Shard Shard::parse(const std::string& text) {
  static const text::Regex form(R"(^[0-9]{1,6}/[0-9]{1,6}$)");
  if (text.empty()) return {};
  Shard shard{0, 0};
  if (!form.find_all(text).empty()) shard = {std::stoul(text), std::stoul(text.substr(text.find('/') + 1))};
  if (shard.number == 0 || shard.number > shard.count)
    throw UsageError(std::format("--shard {} is not I/N with I from 1 to N; the first of four is 1/4", text));
  return shard;
}

std::pair<size_t, size_t> Shard::range(size_t items) const {
  // Rounding up gives the first shard, which has any header, a document before the others get one.
  const auto end_of = [&](size_t shards) { return (items * shards + count - 1) / count; };
  return {end_of(number - 1), end_of(number)};
}

void read_shard(const std::vector<std::string>& inputs, Shard shard, const Visit& visit,
                const Reading& reading) {
  if (shard.count == 1) return read_documents(inputs, visit, reading);
  for (const std::string& input : inputs) {
    if (input == "-" || fs::is_other(input))
      throw UsageError(
          std::format("--shard reads its inputs twice, which {} does not allow; save it as a file", input));
  }
  Reading counting = reading;
  counting.converts = false;
  size_t total = 0;
  std::optional<std::string> fault;  // The first document's, until one can be read.
  const auto count = [&](Document&& document) {
    if (total++ == 0) fault = document.place + ": " + document.reason;
    if (document.status == Status::ok) fault.reset();
  };
  read_documents(inputs, count, counting);
  if (fault) throw Error("no input could be read, so nothing was written; " + *fault);
  const auto [first, end] = shard.range(total);
  size_t place = 0;
  const auto is_own = [&] { return place >= first && place < end; };
  counting.converts = is_own();
  read_documents(
      inputs,
      [&](Document&& document) {
        if (is_own()) visit(std::move(document));
        ++place;
        counting.converts = is_own();
      },
      counting);
  if (place != total)
    throw Error(
        "the inputs changed while they were read, so the shards would not join; keep outputs out of their "
        "folder");
}

}  // namespace detect::corpus
