#include "cli/streaming.hpp"

#include <format>
#include <iostream>

#include "detect/base/hash.hpp"
#include "detect/base/log.hpp"
#include "detect/base/progress.hpp"
#include "detect/corpus/batches.hpp"
#include "detect/experiment/model.hpp"

namespace detect::cli {

void StreamArguments::declare(CLI::App& app) {
  app.add_option("--shard", shard, "I/N: only the Ith of N consecutive parts of the documents, from 1/N");
  app.add_flag("--resume", resume,
               "Keep checkpoints in OUT.partial, and go on from the last one that is there")
      ->needs("--out");
}

StreamJob::StreamJob(const StreamArguments& arguments, const Shared& shared, Json settings)
    : arguments_(arguments),
      reading_(shared.reading(arguments.out)),
      shard_(corpus::Shard::parse(arguments.shard)) {
  corpus::require_not_input(reading_.output, arguments.inputs);
  for (const std::string& input : arguments.inputs) {
    if (shard_.count > 1 && !arguments.out.empty() && lies_within(arguments.out, input))
      throw UsageError(std::format("other shards would read {} as an input; write outside {}",
                                   arguments.out.string(), input));
  }
  if (!arguments.resume) {
    if (!arguments.out.empty()) whole_.emplace(arguments.out);
    return;
  }
  settings.update({{"shard", {shard_.number, shard_.count}},
                   {"precision", shared.runtime.precision},
                   {"version", experiment::version()}});
  if (const Json& note = resumable_.emplace(arguments.out, settings).note(); !note.is_null()) {
    tally_ = note;
    log::info(std::format("resuming after {} documents", tally_.documents));
  }
}

std::ostream& StreamJob::stream() {
  if (resumable_) return resumable_->stream();
  return whole_ ? whole_->stream() : std::cout;
}

void StreamJob::run(const std::string& task, size_t bytes,
                    const std::function<void(std::span<const corpus::Document>)>& work) {
  Progress progress(task, "documents");
  const Tally before = tally_;
  size_t read = 0;
  uint64_t digest = 0;
  const auto require_same_inputs = [&] {
    if (read < before.documents || digest != before.digest)
      throw UsageError(std::format(
          "the first {} documents are not those that {} was begun with; give those, or delete the folder",
          before.documents, resumable_->folder().string()));
  };
  corpus::Batches batches(bytes, [&](std::span<const corpus::Document> documents) {
    if (arguments_.out.empty()) progress.clear();
    work(documents);
    if (!stream().flush()) throw Error("cannot write the results; is the disk full?");
    tally_.documents = read;
    tally_.digest = digest;
    if (resumable_) resumable_->checkpoint(tally_);
    progress.advance(documents.size());
  });
  corpus::read_shard(
      arguments_.inputs, shard_,
      [&](corpus::Document&& document) {
        if (resumable_)
          digest = hash64(Json(document.tags).dump(-1, ' ', false, Json::error_handler_t::replace),
                          hash64(document.text, hash64(document.id, digest)));
        if (++read == before.documents) require_same_inputs();
        if (read > before.documents) batches.add(std::move(document));
      },
      reading_);
  if (read < before.documents) require_same_inputs();
  batches.flush();
}

void StreamJob::count(bool written, bool failed, const std::string& warning) {
  tally_.written += written ? 1 : 0;
  if (failed && ++tally_.failed <= log::kMostWarnings && !warning.empty()) log::warn(warning);
}

void StreamJob::commit() {
  if (whole_) whole_->commit();
  if (resumable_) resumable_->commit();
}

}  // namespace detect::cli
