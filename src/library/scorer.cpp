#include "detect/detect.hpp"
#include "detect/experiment/model.hpp"
#include "detect/nn/runtime.hpp"
#include "detect/text/unicode.hpp"

namespace detect {
namespace {

corpus::Document as_document(const std::string& text, size_t place) {
  const std::string id = std::to_string(place);
  if (text.size() > corpus::kMaxDocumentBytes)
    return {.id = id, .status = corpus::Status::too_large, .reason = "it holds too much text; split it"};
  if (text::valid(text) != text)
    return {.id = id, .status = corpus::Status::unreadable, .reason = "it is not UTF-8; convert it"};
  return {id, text};
}

}  // namespace

struct Scorer::Loaded : experiment::Model {
  using Model::Model;
};

Scorer::Scorer(const std::string& model, const ScorerOptions& options)
    : loaded_(std::make_shared<Loaded>(experiment::open_bundle(model),
                                       nn::resolve({options.device, options.precision}))) {}

Result Scorer::score(const std::string& text) const { return score(std::span(&text, 1))[0]; }

std::vector<Result> Scorer::score(std::span<const std::string> texts) const {
  std::vector<corpus::Document> documents;
  for (const std::string& text : texts) documents.push_back(as_document(text, documents.size()));
  std::vector<Result> results;
  for (const experiment::ScoreRow& row : rows_of(*loaded_, documents)) {
    results.push_back({std::string(row.status_name()), row.reason, row.ok() ? row.score : NAN,
                       row.probability.value_or(NAN), std::string(row.verdict ? name(*row.verdict) : ""),
                       row.words.value_or(0), to_json(row).dump()});
  }
  return results;
}

}  // namespace detect
