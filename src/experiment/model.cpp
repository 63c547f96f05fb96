#include "detect/experiment/model.hpp"

#include <cmath>
#include <format>

#include "detect/base/parallel.hpp"
#include "detect/base/progress.hpp"
#include "detect/corpus/batches.hpp"
#include "detect/store/hub.hpp"
#include "detect/text/disguises.hpp"
#include "detect/text/unicode.hpp"
#include "experiment/loading.hpp"

namespace detect::experiment {
namespace {

template <class Row>
std::vector<Row> score_all(const Model& model, std::span<const corpus::Document> documents) {
  std::vector<Row> rows;
  Progress progress("scoring", "documents", documents.size());
  corpus::Batches batches(batch_bytes(), [&](std::span<const corpus::Document> some) {
    std::ranges::move(model.score(some), std::back_inserter(rows));
    progress.advance(some.size());
  });
  for (const corpus::Document& document : documents) batches.add(document);
  batches.flush();
  return rows;
}

// Turns rising offsets in bytes into code points.
class CodePoints {
 public:
  explicit CodePoints(std::string_view text) : text_(text) {}

  size_t before(size_t byte) {
    if (byte > bytes_)
      count_ += text::count_code_points(text::Span(std::exchange(bytes_, byte), byte).of(text_));
    return count_;
  }

 private:
  std::string_view text_;
  size_t bytes_ = 0;
  size_t count_ = 0;
};

}  // namespace

std::string_view version() { return DETECT_VERSION; }

Model::Model(const store::Bundle& bundle, const nn::Runtime& runtime, const detectors::Cache& cache)
    : signature_(std::format("name:{}|hash:{}|precision:{}|version:{}", bundle.name(), bundle.hash(),
                             runtime.precision, version())) {
  const Json& manifest = bundle.manifest();
  if (manifest.value("kind", Json()) == "parser")
    throw UsageError(bundle.name() +
                     " is a parser, which scores nothing; name it in a stylometry config's options.parser");
  try {
    manifest.at("preprocessing").get_to(preprocessing_).check();
    manifest.at("calibration").get_to(calibration_);
    manifest.at("thresholds").get_to(thresholds_);
    if (thresholds_.passage_growth == 0)
      thresholds_.passage_growth = 1 / calibration_.slope;  // 0.1.0 had none.
    if (thresholds_.bands.empty() || thresholds_.bands[0].from_words != 0) {
      throw Error(std::format("the bundle {} is damaged: its thresholds do not cover every length",
                              bundle.folder().string()));
    }
    for (size_t i = 0; i < bundle.members().size(); ++i) {
      branches_.emplace_back(manifest["members"][i].at("name"),
                             bundle.members()[i].manifest().at("calibration"));
    }
    if (branches_.empty()) branches_.emplace_back(manifest.at("kind"), calibration_);
    detector_ = load_tested(bundle, runtime, cache);
  } catch (const Json::exception& error) {
    throw damaged_manifest(bundle, error);
  }
}

void Model::leave_out(std::string prompt) {
  if (!preprocessing_.author_prose)
    throw UsageError("--prompt needs a model whose preprocessing has author_prose, as default and lite do");
  prompt_ = std::move(prompt);
}

std::vector<ScoreRow> Model::score(std::span<const corpus::Document> documents) const {
  std::vector<corpus::Prepared> prepared(documents.size());
  std::vector<ScoreRow> rows(documents.size());
  parallel_for(documents.size(), [&](size_t i) {
    rows[i] = {{documents[i].status},      documents[i].id, documents[i].reason, {}, {}, signature_,
               documents[i].tag("student")};
    if (!rows[i].ok()) return;
    prepared[i] = corpus::prepare(documents[i].text, preprocessing_, prompt_);
    rows[i].status = prepared[i].status;
    rows[i].reason = prepared[i].reason;
    rows[i].words = prepared[i].prose.words();
    rows[i].hidden_characters = text::count_hidden_characters(documents[i].text);
    rows[i].look_alike_letters = prepared[i].look_alike_letters;
    CodePoints points(documents[i].text);
    for (const auto& [bytes, kind] : prepared[i].omissions)
      rows[i].left_out.push_back({points.before(bytes.begin), points.before(bytes.end), kind});
  });
  std::vector<detectors::Passages> passages;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].ok()) passages.push_back(prepared[i].prose.passages(preprocessing_.passage_words));
  }
  const auto scores = detector_->score(passages);
  const auto stretches = with_passages_
                             ? score_stretches(*detector_, passages, scores, preprocessing_.passage_words)
                             : std::vector<std::vector<detectors::Stretch>>(scores.size());
  for (size_t i = 0, next = 0; i < rows.size(); ++i) {
    if (!rows[i].ok()) continue;
    fill(rows[i], documents[i], prepared[i], stretches[next], scores[next]);
    ++next;
  }
  return rows;
}

void Model::fill(ScoreRow& row, const corpus::Document& document, const corpus::Prepared& prepared,
                 std::span<const detectors::Stretch> stretches, const detectors::Score& score) const {
  if (score.value == detectors::kGaveUp || std::ranges::count(score.members, detectors::kGaveUp) > 0) {
    row.status = corpus::Status::perturbation_failed;
    row.reason =
        "T5 did not fill its masked spans; raise options.mask.attempts, or lower options.mask.chunk_words";
    return;
  }
  if (!std::isfinite(score.value)) {
    row.status = corpus::Status::too_short;
    row.reason = "it holds too little for this model to give a score";
    return;
  }
  row.score = score.value;
  row.log_odds = calibration_.logit(score.value);
  row.probability = stats::sigmoid(row.log_odds);
  row.p_value = thresholds_.band(*row.words).p_value(score.value);
  row.verdict = thresholds_.verdict(score.value, *row.words);
  for (size_t i = 0; i < branches_.size(); ++i) {
    const double value = score.members.empty() ? score.value : score.members[i];
    row.branches.push_back({branches_[i].first, value, branches_[i].second.probability(value)});
  }
  CodePoints points(document.text);
  for (const auto& [passage, value] : stretches) {
    const text::Span bytes = prepared.prose.bytes(passage);
    const auto verdict = stretches.size() == 1
                             ? *row.verdict
                             : thresholds_.passage_verdict({value, passage.words}, *row.words);
    row.passages.push_back({points.before(prepared.origins[bytes.begin].begin),
                            points.before(prepared.origins[bytes.end - 1].end), value, verdict,
                            passage.words});
  }
  if (std::ranges::count(row.passages, stats::Verdict::likely_machine, &PassageScore::verdict) == 0) return;
  // The bound is on texts with any flagged passage. Given one, the others are marked on the balance of the
  // odds.
  constexpr double kLikely = 2.0 / 3;
  for (PassageScore& passage : row.passages) {
    if (calibration_.probability(passage.score) > kLikely) passage.verdict = stats::Verdict::likely_machine;
  }
  row.verdict = std::max(*row.verdict, stats::Verdict::inconclusive);
}

size_t batch_bytes() { return (size_t{128} << 10) * thread_count(); }

Outcomes outcomes_of(const Model& model, std::span<const corpus::Document> documents) {
  return score_all<Outcome>(model, documents);
}

std::vector<ScoreRow> rows_of(const Model& model, std::span<const corpus::Document> documents) {
  return score_all<ScoreRow>(model, documents);
}

}  // namespace detect::experiment
