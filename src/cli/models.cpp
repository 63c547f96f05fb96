#include <format>
#include <iostream>

#include "cli/commands.hpp"
#include "detect/base/log.hpp"
#include "detect/experiment/model.hpp"

namespace detect::cli {
namespace {

void list_models() {
  for (const std::string name : {"default", "lite"}) {
    const store::Bundle bundle = experiment::open_bundle(name);
    const Json& manifest = bundle.manifest();
    std::string members;
    for (size_t i = 0; i < bundle.members().size(); ++i) {
      members += std::format("{}{} {:.2f}", i > 0 ? ", " : "", bundle.members()[i].name(),
                             manifest.at("fitted").at("weights").at(i).get<double>());
    }
    std::cout << std::format("{:<8} {}  {}\n", name, bundle.hash(), members);
  }
}

}  // namespace

Command models_command(CLI::App& app) {
  struct Arguments {
    std::string action = "list";
    std::string model = "default";
  };
  auto arguments = std::make_shared<Arguments>();
  app.description("List the shipped models, show a model's manifest, or fetch and test what it needs");
  app.footer("Example: detect models fetch default");
  app.add_option("ACTION", arguments->action, "list by default")
      ->check(CLI::IsMember({"list", "show", "fetch"}));
  app.add_option("MODEL", arguments->model, "default, lite or a bundle's folder");
  return [arguments](const Shared& shared) {
    shared.refuse_settings();
    if (arguments->action == "list") list_models();
    if (arguments->action == "show")
      std::cout << experiment::open_bundle(arguments->model).manifest().dump(2) << '\n';
    if (arguments->action == "fetch") {
      const experiment::Model loaded(experiment::open_bundle(arguments->model), shared.runtime);
      log::info(arguments->model + " passes its self-test, and is ready to use offline");
    }
    return kDone;
  };
}

}  // namespace detect::cli
