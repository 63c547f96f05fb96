#pragma once

#include <nlohmann/json.hpp>

namespace detect {

using Json = nlohmann::ordered_json;

// Declares which fields of a struct are saved to and read from JSON; absent keys keep their defaults.
#define DETECT_JSON_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

}  // namespace detect
