#pragma once

#include "cli/commands.hpp"
#include "detect/corpus/shard.hpp"
#include "detect/store/resumable_file.hpp"

// What `score` and `perturb` share: documents in, results out as they come, by shards and with checkpoints.
namespace detect::cli {

struct StreamArguments {
  fs::path out;
  std::vector<std::string> inputs;
  std::string shard;
  bool resume = false;

  void declare(CLI::App& app);  // --shard and --resume. It needs --out to have been declared.
};

// How far a job has come.
struct Tally {
  size_t documents = 0;
  size_t failed = 0;
  size_t written = 0;
  uint64_t digest = 0;  // Of those documents, so that a resumed run notices other inputs.
};
DETECT_JSON_FIELDS(Tally, documents, failed, written, digest)

class StreamJob {
 public:
  // `settings` has everything else that the results depend on.
  StreamJob(const StreamArguments& arguments, const Shared& shared, Json settings);

  std::ostream& stream();
  const Tally& tally() const { return tally_; }
  bool opens_the_results() const { return shard_.number == 1 && tally_.documents == 0; }

  // Gives `work` batches of the documents that are left, and sets a checkpoint after each. It must write all
  // their results, and count them. A batch is about `bytes` of text.
  void run(const std::string& task, size_t bytes,
           const std::function<void(std::span<const corpus::Document>)>& work);
  void count(bool written, bool failed, const std::string& warning);  // The first few warnings are shown.
  void commit();

 private:
  const StreamArguments& arguments_;
  corpus::Reading reading_;
  corpus::Shard shard_;
  Tally tally_;
  std::optional<AtomicFile> whole_;
  std::optional<store::ResumableFile> resumable_;
};

}  // namespace detect::cli
