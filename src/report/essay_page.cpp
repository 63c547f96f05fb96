#include "report/essay_page.hpp"

#include <format>

#include "detect/text/unicode.hpp"
#include "report/escape.hpp"
#include "report/page.hpp"

namespace detect::report {
namespace {

using experiment::ScoreRow, stats::Verdict;

constexpr std::string_view kStyle = R"(
body { max-width: 44rem; }
.result { border: 2px solid; border-radius: .4rem; padding: .2rem 1rem; }
.essay { font: 1.05rem/1.7 Georgia, serif; white-space: pre-wrap; overflow-wrap: anywhere; border-top: 1px solid #ccc; padding-top: 1rem; }
mark { background: #fdf0c5; color: inherit; text-decoration: underline dotted 2px; text-underline-offset: 3px; print-color-adjust: exact; }
.out { color: #666; font-style: italic; }
.out::before { content: attr(data-kind); font: .7rem system-ui, sans-serif; border: 1px solid; border-radius: .2rem; padding: 0 .3rem; margin-right: .4rem; white-space: nowrap; }
footer { color: #595959; font-size: .8rem; margin-top: 2rem; overflow-wrap: anywhere; }
@media print { body { font-size: 10pt; margin: 0; max-width: none; } .essay { font-size: 11pt; } }
)";

std::string result(const ScoreRow& row, const ModelFacts& model) {
  const std::string meaning = std::array<std::string, 3>{
      "This text reads like most writing by people. That does not show that no tool was used.",
      "Both people and programs write like this, so the check can say nothing either way. It is no ground "
      "for suspicion.",
      std::format("This text shares patterns with text that programs write. That is not proof of how it was "
                  "written: up to {} essays that people write alone get this result too.",
                  one_in(model.fpr_bound))}[static_cast<size_t>(*row.verdict)];
  return std::format("<div class=\"result\"><p><strong>{}.</strong> {}</p></div>\n",
                     plain_words(*row.verdict), meaning);
}

std::string branches(const ScoreRow& row, const ModelFacts& model) {
  static const std::map<std::string, std::string> looks_at{
      {"encoder", "The wording as a whole"},
      {"probe", "How a language model reads it"},
      {"tfidf_svm", "The choice of words and phrases"},
      {"stylometry", "Sentence length, variety and punctuation"},
      {"fusion", "Several checks together"}};
  std::string items;
  for (const experiment::BranchScore& branch : row.branches) {
    if (std::isnan(branch.score)) continue;
    const auto found = looks_at.find(model.kinds.at(branch.name));
    const size_t lean = std::ranges::count_if(std::array{0.1, 0.35, 0.65, 0.9},
                                              [&](double edge) { return branch.probability > edge; });
    items += std::format("<li>{}: <strong>{}</strong>.</li>\n",
                         found == looks_at.end() ? "How predictable each word is" : found->second,
                         std::array{"much more like a person’s", "more like a person’s", "could be either",
                                    "more like a program’s", "much more like a program’s"}[lean]);
  }
  return "<h2>What each check found</h2>\n<ul>\n" + items +
         "</ul>\n<p>The result above weighs these together. One alone is often wrong.</p>\n";
}

std::string findings(const ScoreRow& row) {
  std::string found;
  if (row.hidden_characters > 0)
    found += std::format("<li>Invisible characters: {}. They were ignored.</li>\n", row.hidden_characters);
  if (row.look_alike_letters > 0)
    found += std::format(
        "<li>Letters of other alphabets that look like English ones: {}. They were read as English.</li>\n",
        row.look_alike_letters);
  if (found.empty()) return "";
  return "<h2>Unusual characters</h2>\n<ul>\n" + found +
         "</ul>\n<p>Pasting from a web page or typing on another keyboard can leave these, and so can tools "
         "that disguise a text. They played no part in the result.</p>\n";
}

std::string limits(const ScoreRow& row, const ModelFacts& model) {
  std::string items =
      R"(<li>This is a comparison of writing patterns. It cannot tell who wrote a text, or how. It should never decide a grade or a case alone.</li>
<li>Formal or formulaic writing, translation and grammar tools can make a person’s text look like a program’s.</li>
<li>Much text from programs is missed, above all when it has been edited.</li>
<li>Drafts, notes, a document’s history and a conversation about the essay say far more.</li>
)";
  if (*row.words < 150) items += "<li>This text is short, so there is little to go on.</li>\n";
  if (*row.words < model.shortest_words)
    items += std::format(
        "<li>The rate of mistakes was measured on texts of {} words or more, and this one is shorter.</li>\n",
        model.shortest_words);
  if (*row.words > model.longest_words)
    items += std::format(
        "<li>The rate of mistakes was measured on texts of up to {} words, and this one is longer.</li>\n",
        model.longest_words);
  return "<h2>The limits of this evidence</h2>\n<ul>\n" + items + "</ul>\n";
}

// What was left out wins over a passage that spans it.
std::string marked_text(const ScoreRow& row, std::string_view text) {
  const auto points = text::find_code_points(text);
  std::vector<std::string_view> kinds(points.size());
  const auto paint = [&](size_t start, size_t end, std::string_view kind) {
    std::fill(kinds.begin() + start, kinds.begin() + end, kind);
  };
  for (const auto& passage : row.passages)
    paint(passage.start, passage.end, passage.verdict == Verdict::likely_machine ? "marked" : "");
  for (const auto& part : row.left_out) paint(part.start, part.end, part.kind);
  std::string html;
  for (size_t first = 0, end = 0; first < points.size(); first = end) {
    while (end < points.size() && kinds[end] == kinds[first]) ++end;
    const std::string_view stretch = text::Span(points[first].begin, points[end - 1].end).of(text);
    const std::string shown = html_lines(stretch);
    if (kinds[first].empty() || text::trimmed(stretch).empty()) {
      html += shown;
    } else {
      html += kinds[first] == "marked"
                  ? "<mark>" + shown + "</mark>"
                  : std::format(R"(<span class="out" data-kind="not checked: {}">{}</span>)", kinds[first],
                                shown);
    }
  }
  return html;
}

}  // namespace

std::string_view plain_words(Verdict verdict) {
  return std::array{"Reads like a person’s writing", "No clear result",
                    "Worth a closer look"}[static_cast<size_t>(verdict)];
}

std::string one_in(double rate) { return std::format("1 in {:.0f}", std::floor(1 / rate + 1e-6)); }

std::string file_name_of(const ScoreRow& row) { return row.id.substr(row.id.rfind('/') + 1); }

double marked_share(const ScoreRow& row) {
  std::array<double, 2> sizes{};
  auto part = row.left_out.begin();
  for (const auto& passage : row.passages) {
    double& size = sizes[passage.verdict == Verdict::likely_machine ? 1 : 0] += passage.end - passage.start;
    for (; part != row.left_out.end() && part->start < passage.end; ++part)
      size -= part->start >= passage.start ? part->end - part->start : 0;
  }
  return sizes[1] / (sizes[0] + sizes[1]);
}

std::string essay_page(const ScoreRow& row, std::string_view text, const ModelFacts& model) {
  std::string key = std::format("{} words were checked.", *row.words);
  if (const double share = marked_share(row); share > 0)
    key += std::format(
        " <mark>Shaded and underlined</mark> parts, {:.0f}% of them, share patterns with text that programs "
        "write. Their edges are rough, and some essays that people write alone have one too.",
        100 * share);
  if (!row.left_out.empty()) key += " Parts in italics were not checked.";
  return whole_page(
      (row.student.empty() ? "" : row.student + ": ") + file_name_of(row), kStyle,
      result(row, model) + branches(row, model) + findings(row) + limits(row, model) +
          std::format("<h2>The text</h2>\n<p>{}</p>\n<div class=\"essay\">{}</div>\n<footer>Checked by "
                      "detect, model {}</footer>\n",
                      key, marked_text(row, text), html_text(row.model)));
}

}  // namespace detect::report
