#include "experiment/bench/design.hpp"

#include <format>
#include <set>

#include "detect/base/options.hpp"
#include "detect/detectors/kinds.hpp"
#include "experiment/bench/pool.hpp"

namespace detect::experiment {
namespace {

// What an entry may hold beside a config for `train`.
struct Given {
  std::string title;
  std::string model;
  std::string scores;
  corpus::TagFilter tested_on;
  std::string leave_out;
  Json pool;
};
DETECT_JSON_FIELDS(Given, title, model, scores, tested_on, leave_out, pool)

Config parse_training(const Json& given) {
  Config config = parse_config(given);
  config.options = detectors::find_kind(config.kind).complete(config.options);
  corpus::parse_data_options(config.data);
  for (const std::string key : {"paths", "columns", "use_split_tag"})
    require_option(!config.data.contains(key), "data." + key,
                   "left out, since the experiment gives the texts and their splits");
  return config;
}

std::vector<DetectorDesign> parse_detector(const std::string& name, const Json& entry, const Design& design) {
  require_plain_name(name);
  require_option(entry.is_object() && entry.count("kind") + entry.count("model") + entry.count("scores") == 1,
                 name, R"(an object with one of "kind", "model" and "scores")");
  Json own = Json::object();
  Json training{{"preprocessing", design.preprocessing}};
  if (const Json kind = entry.value("kind", Json()); kind.is_string())
    training.merge_patch(design.defaults.value(kind.get<std::string>(), Json::object()));
  for (const auto& [key, value] : entry.items())
    (entry.contains("kind") && !Json(Given{}).contains(key) ? training : own).merge_patch({{key, value}});
  const auto given = parse_options<Given>(own, "");
  DetectorDesign detector{.name = name,
                          .title = given.title.empty() ? name : given.title,
                          .own_seed = entry.contains("seed"),
                          .model = given.model,
                          .scores = given.scores,
                          .tested_on = given.tested_on,
                          .leave_out = given.leave_out};
  require_option(
      (given.pool.is_null() ? 0U : 1U) + (given.leave_out.empty() ? 0U : 1U) <= entry.count("kind"), "kind",
      R"(given with "pool" or "leave_out", and with one of them at most)");
  if (given.pool.is_null()) {
    if (entry.contains("kind")) detector.config = parse_training(training);
    return {detector};
  }
  std::vector<DetectorDesign> members;
  for (const Json& config : draw_pool(training, given.pool)) {
    DetectorDesign& member = members.emplace_back(detector);
    member.name += std::format("-{}", members.size());
    member.title += std::format(" {}", members.size());
    member.family = name;
    member.seed_shift = members.size() << 32;
    member.config = parse_training(config);
  }
  return members;
}

void check_fusion(const FusionDesign& fusion, const std::vector<FusionDesign>& earlier,
                  const Json& detectors) {
  require_plain_name(fusion.name);
  if (detectors.contains(fusion.name)) throw UsageError("a detector has this name too; rename one");
  if (fusion.of.empty()) {
    std::vector<std::string> known;
    for (const auto& entry : detectors.items()) known.push_back(entry.key());
    size_t count = 0;
    for (const std::string& member : fusion.members) {
      require_known("the member", member, known);
      require_option(!detectors[member].contains("leave_out"), "members", R"(detectors without "leave_out")");
      count += detectors[member].value(Json::json_pointer("/pool/size"), size_t{1});
    }
    require_option(
        std::set(fusion.members.begin(), fusion.members.end()).size() == fusion.members.size() && count > 1,
        "members", "two or more different detectors");
    require_option(fusion.without.empty() && fusion.shift == 0, "of", R"(given with "without" or "shift")");
    require_option(!fusion.options.contains("cascade"), "options.cascade",
                   "left out, since an experiment runs every member; use `fuse`");
    return parse_options<fusion::FusionOptions>(fusion.options, "options").check(count);
  }
  const auto base = std::ranges::find(earlier, fusion.of, &FusionDesign::name);
  const auto has_plain_weights = [](const fusion::FusionOptions& options) {
    return options.is_weighted() && options.length_bands.empty() && options.select.by == "none";
  };
  require_option(base != earlier.end() && base->of.empty() && has_plain_weights(base->options), "of",
                 "an earlier fusion with one weight for each of its members");
  require_option(fusion.members.empty() && fusion.options.empty(), "of",
                 R"(without "members" and "options")");
  require_option(fusion.without.empty() != (fusion.shift == 0) && fusion.shift >= 0 && fusion.shift < 1, "of",
                 R"(given with either "without", or a "shift" between 0 and 1)");
  if (!fusion.without.empty()) require_known("the member", fusion.without, base->members);
}

template <class Parse>
void naming_the_entry(std::string_view what, const std::string& name, const Parse& parse) {
  try {
    parse();
  } catch (const UsageError& error) {
    throw UsageError(std::format(R"(in the {} "{}": {})", what, name, error.what()));
  }
}

}  // namespace

std::vector<DetectorDesign> Design::parse_detectors() const {
  std::vector<DetectorDesign> parsed;
  for (const auto& [name, given] : detectors.items())
    naming_the_entry("detector", name, [&] {
      std::ranges::move(parse_detector(name, given, *this), std::back_inserter(parsed));
    });
  return parsed;
}

std::vector<FusionDesign> Design::parse_fusions() const {
  std::vector<FusionDesign> parsed;
  for (const auto& [name, given] : fusions.items()) {
    naming_the_entry("fusion", name, [&] {
      auto fusion = parse_options<FusionDesign>(given, "");
      fusion.name = name;
      if (fusion.title.empty()) fusion.title = name;
      check_fusion(fusion, parsed, detectors);
      parsed.push_back(fusion);
    });
  }
  for (const std::string& name : save) {
    const auto found = std::ranges::find(parsed, name, &FusionDesign::name);
    require_option(found != parsed.end() && found->of.empty() &&
                       !found->options.get<fusion::FusionOptions>().memorizes() &&
                       std::ranges::none_of(
                           found->members,
                           [&](const std::string& member) { return detectors[member].contains("scores"); }),
                   "save",
                   "a list of fusions with members, none of them a score file; for a learner other than "
                   "logistic, use `fuse`");
  }
  return parsed;
}

std::vector<DetectorDesign> leaving_each_out(const DetectorDesign& detector,
                                             const std::vector<corpus::Document>& train) {
  std::set<std::string> values;
  for (const corpus::Document& document : train) {
    if (document.label() == corpus::Label::machine) values.insert(document.tag(detector.leave_out));
  }
  values.erase("");
  require_option(values.size() >= 2 && values.size() <= 100, detector.name + ".leave_out",
                 "a tag of which the machine training texts have 2 to 100 values");
  std::vector<DetectorDesign> all;
  for (const std::string& value : values) {
    DetectorDesign& one = all.emplace_back(detector);
    one.name += std::format("-{}", all.size());
    one.title += ", without " + value;
    one.family = detector.name;
    one.left_out = {{detector.leave_out, {value}}};
    one.config->data["rules"].push_back({{"where", one.left_out}, {"weight", 0}});
  }
  return all;
}

Design parse_design(Json config) {
  if (config.contains("kind"))
    throw UsageError(
        R"(this config is for `train` or `fuse`; an experiment lists "detectors", as configs/quick.json does)");
  if (config.contains("seed")) config["seeds"] = Json::array({Json(config["seed"])});
  config.erase("seed");
  auto design = parse_options<Design>(config, "");
  require_option(!design.seeds.empty() &&
                     std::set(design.seeds.begin(), design.seeds.end()).size() == design.seeds.size(),
                 "seeds", "a list of different numbers");
  for (const auto& entry : design.defaults.items()) detectors::find_kind(entry.key());
  require_option(!design.detectors.empty(), "detectors", "an object with at least one detector");
  require_option(!design.tables.contains("claims") && !design.tables.contains("counts") &&
                     !design.tables.contains("data"),
                 "tables", "without the names claims, counts and data, which are taken");
  return design;
}

}  // namespace detect::experiment
